package syncer_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-dev/berth/pkg/api/v1alpha1"
	"github.com/berth-dev/berth/pkg/fixture"
)

const (
	nodeWrites = "PATCH /api/v1/nodes/"
	podLists   = "GET /api/v1/pods?fieldSelector=spec.nodeName"
)

func writesNode(request *http.Request) bool {
	return strings.HasPrefix(request.Method+" "+request.URL.Path, nodeWrites)
}

var _ = Describe("capacity", func() {
	It("is published under default settings, in one write, and not again for a heartbeat or a restart", func() {
		create(fixture.Node("fargate", "", fixture.Fargate), fixture.Node("a", "m5.large"))
		s := start()
		Eventually(value("a")).Should(Equal(24))
		Expect(getNode("a").Annotations).To(Equal(map[string]string{
			"resource.berth.dev/ebs.csi.aws.com":   "eks.ebsnodeoperator/attachments",
			"capacity.berth.dev/ebs.csi.aws.com":   "24",
			"source.berth.dev/ebs.csi.aws.com":     "ec2-table",
			"arithmetic.berth.dev/ebs.csi.aws.com": "27 shared slots (Nitro default) - 1 boot volume - 2 extra ENIs (card maximum) = 24",
		}))
		changeNode("a", func(node *corev1.Node) {
			node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue, LastHeartbeatTime: metav1.Now()}}
		})
		Consistently(s.count).WithArguments(nodeWrites).Should(Equal(1))
		Expect(value("fargate")()).To(Equal(absent))

		s.stop()
		s = start()
		create(fixture.Node("b", "m7i.large"))
		Eventually(value("b")).Should(Equal(31))
		Consistently(s.count).WithArguments(nodeWrites).Should(Equal(1))
	})

	It("is repaired after the kubelet zeroes it", func() {
		create(fixture.Node("restarted", "m5.large"))
		start()
		Eventually(value("restarted")).Should(Equal(24))
		changeNode("restarted", fixture.Advertising(slots, 0))
		Eventually(value("restarted")).Should(Equal(24))
		Eventually(events).Should(haveEvent("CapacityRepaired", "is 24 again"))
	})

	It("comes down no faster than the node's pods leave", func() {
		create(fixture.Node("a", "m5.large"))
		start()
		Eventually(value("a")).Should(Equal(24))
		ended := pod("ended", "a", 5)
		create(pod("one", "a", 12), pod("two", "a", 8), pod("elsewhere", "b", 3), ended)
		ended.Status.Phase = corev1.PodSucceeded
		Expect(api.Status().Update(ctx, ended)).To(Succeed())

		configure(`{"spec": {"attachments": {"reserve": 14}}}`)
		Eventually(value("a")).Should(Equal(20))
		Eventually(events).Should(haveEvent("OverCapacity", "capacity of 10"))
		Expect(api.Delete(ctx, pod("one", "a", 0), client.GracePeriodSeconds(0))).To(Succeed())
		Eventually(value("a")).Should(Equal(10))
	})

	It("goes up again for a pod that was bound while it was being lowered", func() {
		create(fixture.Node("a", "m5.large"))
		var armed atomic.Bool
		startWith(func(request *http.Request) error {
			if writesNode(request) && armed.CompareAndSwap(true, false) {
				return api.Create(ctx, pod("late", "a", 20))
			}
			return nil
		})
		Eventually(value("a")).Should(Equal(24))
		armed.Store(true)
		configure(`{"spec": {"attachments": {"reserve": 14}}}`)
		Eventually(value("a")).Should(Equal(20))
	})

	It("waits for a pod that the scheduler has placed but not bound, and does not rise for one", func() {
		create(fixture.Node("a", "m5.large"))
		start()
		Eventually(value("a")).Should(Equal(24))
		nominate := func(p *corev1.Pod, node string) {
			create(p)
			p.Status.NominatedNodeName = node
			Expect(api.Status().Update(ctx, p)).To(Succeed())
		}
		create(pod("bound", "a", 8))
		nominate(pod("provisioning", "", 7), "a")
		nominate(pod("elsewhere", "", 3), "b")

		configure(`{"spec": {"attachments": {"reserve": 14}}}`)
		Eventually(value("a")).Should(Equal(15))
		nominate(pod("preempting", "", 8), "a")
		Consistently(value("a")).Should(Equal(15))
		for _, name := range []string{"provisioning", "preempting"} {
			Expect(api.Delete(ctx, pod(name, "", 0))).To(Succeed())
		}
		Eventually(value("a")).Should(Equal(10))
	})

	It("covers the pods of a first install from one list", func() {
		const nodes = 100
		for i := range nodes {
			create(fixture.Node(fmt.Sprint("node-", i), "m5.large"))
		}
		create(pod("big", "node-7", 30))
		s := start("--poll-interval=1h")
		Eventually(s.count).WithArguments(nodeWrites).Should(BeNumerically(">=", nodes))
		Eventually(value("node-7")).Should(Equal(30))
		Eventually(value("node-8")).Should(Equal(24))
		Expect(s.count(podLists)).To(BeNumerically("<", 5))
	})

	It("leaves another publisher's value alone until told to take over", func() {
		create(fixture.Node("a", "m5.large", fixture.Advertising(slots, 28)), pod("one", "a", 26))
		s := start()
		Eventually(events).Should(haveEvent("OtherPublisher", "attachments.takeOver"))
		Expect(s.count(nodeWrites)).To(BeZero())
		configure(`{"spec": {"attachments": {"takeOver": true}}}`)
		Eventually(value("a")).Should(Equal(26))
	})

	It("does not race a publisher that is still running", func() {
		configure(`{"spec": {"attachments": {"takeOver": true}}}`)
		create(fixture.Node("a", "m5.large", fixture.Advertising(slots, 28)))
		start("--poll-interval=1h")
		Eventually(value("a")).Should(Equal(24))
		changeNode("a", fixture.Advertising(slots, 28))
		Consistently(value("a")).Should(Equal(28))
	})

	It("does not overwrite a value that appeared after it read the node", func() {
		create(fixture.Node("a", "m5.large"))
		interfere := sync.OnceFunc(func() { defer GinkgoRecover(); changeNode("a", fixture.Advertising(slots, 28)) })
		startWith(func(request *http.Request) error {
			if writesNode(request) {
				interfere()
			}
			return nil
		})
		Eventually(events).Should(haveEvent("OtherPublisher", ""))
		Expect(value("a")()).To(Equal(28))
	})

	It("is not lowered while the pods cannot be listed", func() {
		create(fixture.Node("a", "m5.large"))
		var refusing atomic.Bool
		var refused atomic.Int32
		startWith(func(request *http.Request) error {
			if refusing.Load() && request.URL.Query().Has("fieldSelector") && request.URL.Path == "/api/v1/pods" {
				refused.Add(1)
				return errors.New("no answer")
			}
			return nil
		})
		Eventually(value("a")).Should(Equal(24))
		refusing.Store(true)
		configure(`{"spec": {"attachments": {"reserve": 14}}}`)
		Eventually(refused.Load).Should(BeNumerically(">", 1))
		Expect(value("a")()).To(Equal(24))
		refusing.Store(false)
		Eventually(value("a")).Should(Equal(10))
	})

	It("names an unknown type and a bad override once, and follows CSINode", func() {
		create(fixture.Node("a", "z9.big", fixture.Annotation("example.com/kept", "yes")),
			fixture.Node("b", "m5.large", fixture.Label(v1alpha1.OverridePrefix+v1alpha1.EBSDriver, "many")))
		s := start()
		Eventually(events).Should(And(haveEvent("UnknownInstanceType", "z9.big"), haveEvent("InvalidOverride", `"many"`)))
		Expect(value("a")()).To(Equal(absent))
		Expect(value("b")()).To(Equal(24))

		csiNode := fixture.CSINode("a", map[string]int32{v1alpha1.EBSDriver: 30})
		create(csiNode)
		Eventually(value("a")).Should(Equal(30))
		csiNode.Spec.Drivers = []storagev1.CSINodeDriver{}
		Expect(api.Update(ctx, csiNode)).To(Succeed())
		Consistently(value("a"), "1s").Should(Equal(30), "a restart of the driver keeps the value")
		Expect(api.Delete(ctx, csiNode)).To(Succeed())
		Eventually(value("a")).Should(Equal(absent))
		Expect(getNode("a").Annotations).To(Equal(map[string]string{"example.com/kept": "yes"}))
		Expect(s.count("POST /apis/events") + s.count("PATCH /apis/events")).To(Equal(2))
	})

	It("follows the VPC CNI's settings", func() {
		create(fixture.Node("a", "m6i.16xlarge"))
		start()
		Eventually(value("a")).Should(Equal(12))
		labels := map[string]string{"app": "aws-node"}
		cni := &appsv1.DaemonSet{
			ObjectMeta: metav1.ObjectMeta{Name: "aws-node", Namespace: metav1.NamespaceSystem},
			Spec: appsv1.DaemonSetSpec{Selector: &metav1.LabelSelector{MatchLabels: labels}, Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "aws-node", Image: "example.invalid/amazon-k8s-cni:v1.19.2"}}},
			}},
		}
		create(cni)
		Eventually(value("a")).Should(Equal(23))
		cni.Spec.Template.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "ENABLE_PREFIX_DELEGATION", Value: "true"}}
		Expect(api.Update(ctx, cni)).To(Succeed())
		Eventually(value("a")).Should(Equal(25))
	})

	It("is kept for two drivers, also on one node, and withdrawn with its driver", func() {
		configure(`{"spec": {"attachments": {"drivers": [{"name": "cinder.csi.openstack.org", "resource": "example.com/cinder", "cap": 20}]}}}`)
		create(fixture.Node("both", "m5.large"), fixture.CSINode("both", map[string]int32{"cinder.csi.openstack.org": 8}),
			fixture.Node("other", "m1.large", fixture.On("openstack")), fixture.CSINode("other", map[string]int32{"cinder.csi.openstack.org": 256}))
		start()
		Eventually(status).Should(HaveField("Injectable", ConsistOf(string(slots), "example.com/cinder")))
		Eventually(func() []int {
			return []int{value("both")(), valueOf("both", "example.com/cinder")(), value("other")(), valueOf("other", "example.com/cinder")()}
		}).Should(Equal([]int{24, 8, absent, 20}))

		configure(`{"spec": {"attachments": {"drivers": null}}}`)
		Eventually(valueOf("both", "example.com/cinder")).Should(Equal(absent))
		Expect(value("both")()).To(Equal(24))
	})
})
