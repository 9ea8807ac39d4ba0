package facts_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-dev/berth/pkg/api/v1alpha1"
	"github.com/berth-dev/berth/pkg/facts"
	"github.com/berth-dev/berth/pkg/fixture"
)

var _ = Describe("the summary", func() {
	machine := func(name, system string, labels map[string]string, taints ...corev1.Taint) *corev1.Node {
		all := map[string]string{corev1.LabelHostname: name, corev1.LabelOSStable: system}
		maps.Copy(all, labels)
		return &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: all}, Spec: corev1.NodeSpec{Taints: taints}}
	}
	of := func(nodes ...*corev1.Node) v1alpha1.Facts { return facts.Summarize(facts.Input{Nodes: nodes}) }
	fleet := func(size int) []*corev1.Node {
		random := rand.New(rand.NewPCG(3, 4))
		nodes := make([]*corev1.Node, size)
		for i := range nodes {
			name := fmt.Sprint("machine-", i)
			labels := map[string]string{"pool": fmt.Sprint(random.IntN(200)), "zone": fmt.Sprint(random.IntN(3)), "example.com/id": name}
			for range 30 {
				labels[fmt.Sprint("feature.node.kubernetes.io/", random.IntN(100))] = "true"
			}
			nodes[i] = machine(name, []string{"linux", "windows"}[random.IntN(20)/19], labels,
				corev1.Taint{Key: "team", Value: fmt.Sprint(random.IntN(100)), Effect: corev1.TaintEffectNoSchedule})
		}
		return nodes
	}

	It("stays small, and names no node, in a large and varied cluster", func() {
		text, err := json.Marshal(of(fleet(2000)...))
		Expect(err).NotTo(HaveOccurred())
		Expect(len(text)).To(BeNumerically("<", 64<<10))
		Expect(string(text)).NotTo(ContainSubstring("machine-"))
	})

	It("does not depend on the order of the nodes", func() {
		nodes := fleet(300)
		want := of(nodes...)
		slices.Reverse(nodes)
		Expect(of(nodes...)).To(Equal(want))
	})

	It("does not change when it is made again from itself", func() {
		nodes := fleet(300)
		first := of(nodes...)
		Expect(facts.Summarize(facts.Input{Nodes: nodes, Previous: first})).To(Equal(first))
	})

	It("ignores a cordon, a start-up and a scale-down", func() {
		Expect(of(machine("a", "linux", nil,
			corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule},
			corev1.Taint{Key: "readiness.k8s.io/network", Effect: corev1.TaintEffectNoSchedule},
			corev1.Taint{Key: "startup-taint.cluster-autoscaler.kubernetes.io/driver", Effect: corev1.TaintEffectNoSchedule},
			corev1.Taint{Key: "ToBeDeletedByClusterAutoscaler", Value: "1700000000", Effect: corev1.TaintEffectNoSchedule},
		))).To(Equal(of(machine("a", "linux", nil))))
	})

	Describe("of a Windows pool", func() {
		linux := machine("a", "linux", map[string]string{"pool": "general"})
		withWindows := of(linux, machine("b", "windows", map[string]string{"pool": "legacy"}))

		It("outlives the pool's last node", func() {
			later := facts.Summarize(facts.Input{Nodes: []*corev1.Node{linux}, Previous: withWindows})
			Expect(later.Nodes.Windows).To(BeZero())
			Expect(later.Windows.Labels).To(HaveKeyWithValue("pool", ConsistOf("legacy")))
		})

		It("is not flooded by the values that Karpenter invents", func() {
			random, summary := rand.New(rand.NewPCG(5, 6)), withWindows
			for range 300 {
				launched := machine("c", "windows", map[string]string{"karpenter.sh/nodepool": "w", "account": "123456789012", "type": fmt.Sprint(random.Int64())})
				summary = facts.Summarize(facts.Input{Nodes: []*corev1.Node{linux, launched}, Previous: summary})
			}
			Expect(summary.Windows.Labels).To(And(HaveKey("pool"), HaveKey("account"), Not(HaveKey("type"))))
		})

		It("loses a mark that a Linux node takes", func() {
			reused := machine("c", "linux", map[string]string{"pool": "legacy"})
			Expect(facts.Summarize(facts.Input{Nodes: []*corev1.Node{reused}, Previous: withWindows}).Windows.Labels).NotTo(HaveKey("pool"))
		})
	})

	It("remembers a macOS pool too", func() {
		linux := machine("a", "linux", nil)
		later := facts.Summarize(facts.Input{Nodes: []*corev1.Node{linux}, Previous: of(linux, machine("b", "darwin", map[string]string{"pool": "ci"}))})
		Expect(later.Windows.Labels).To(HaveKeyWithValue("pool", ConsistOf("ci")))
	})

	It("counts every node, though it groups only one of those that are alike", func() {
		summary := of(machine("a", "linux", nil), machine("b", "linux", nil), machine("c", "windows", nil), machine("d", "windows", nil))
		Expect(summary.Nodes).To(Equal(v1alpha1.NodeCounts{Total: 4, Windows: 2}))
	})

	Describe("of attachments", func() {
		const slots = v1alpha1.DefaultResource
		node := func(name, instanceType string, count int64) *corev1.Node {
			return fixture.Node(name, instanceType, fixture.Advertising(slots, count),
				fixture.Annotation(v1alpha1.CapacityAnnotationPrefix+v1alpha1.EBSDriver, fmt.Sprint(count)))
		}

		It("gives a group the most that one of its nodes advertises", func() {
			Expect(of(node("a", "m5.large", 3), node("b", "m5.large", 24), node("c", "m5.large", 7)).Groups).
				To(ConsistOf(HaveField("Attachments", Equal(map[string]int64{slots: 24}))))
		})

		It("lists the counts that a node can attach but does not advertise, after it has gone too", func() {
			before := of(node("a", "m5.large", 24), node("b", "d3.8xlarge", 0))
			Expect(facts.Summarize(facts.Input{Previous: before}).TightCounts).To(Equal(map[string]v1alpha1.CountsByZone{slots: {"": {1, 2, 25, 26}}}))
		})

		It("takes the driver's count for a type that it does not know", func() {
			Expect(facts.Summarize(facts.Input{
				Nodes:    []*corev1.Node{node("a", "z9.big", 8)},
				CSINodes: []*storagev1.CSINode{fixture.CSINode("a", map[string]int32{v1alpha1.EBSDriver: 10})},
			}).TightCounts).To(Equal(map[string]v1alpha1.CountsByZone{slots: {"": {9, 10}}}))
		})

		It("keeps them by zone, until there are too many zones", func() {
			var nodes []*corev1.Node
			for i := range 17 {
				nodes = append(nodes, node(fmt.Sprint("n", i), "m5.large", 24))
				nodes[i].Labels[corev1.LabelTopologyZone] = fmt.Sprint("zone-", i)
			}
			Expect(of(nodes[:2]...).TightCounts[slots]).To(Equal(v1alpha1.CountsByZone{"zone-0": {25, 26}, "zone-1": {25, 26}}))
			Expect(facts.Summarize(facts.Input{Nodes: nodes[:2], Previous: of(nodes...)}).TightCounts[slots]).To(Equal(v1alpha1.CountsByZone{"*": {25, 26}}))
		})

		It("learns nothing from a value that a kubelet has zeroed", func() {
			zeroed := node("a", "m5.large", 24)
			fixture.Advertising(slots, 0)(zeroed)
			Expect(of(zeroed).TightCounts).To(BeEmpty())
		})
	})

	It("takes the newest of two default classes, and lists only those that attach", func() {
		class := func(name, provisioner string, year int) *storagev1.StorageClass {
			return &storagev1.StorageClass{Provisioner: provisioner, ObjectMeta: metav1.ObjectMeta{
				Name: name, CreationTimestamp: metav1.Date(year, time.May, 1, 0, 0, 0, 0, time.UTC),
				Annotations: map[string]string{"storageclass.kubernetes.io/is-default-class": "true"},
			}}
		}
		summary := facts.Summarize(facts.Input{StorageClasses: []*storagev1.StorageClass{
			class("gp2", "kubernetes.io/aws-ebs", 2020), class("shared", "efs.csi.aws.com", 2024),
		}})
		Expect(summary.DefaultStorageClass).To(Equal("shared"))
		Expect(summary.StorageClasses).To(Equal(map[string]string{"gp2": "kubernetes.io/aws-ebs"}))
	})
})
