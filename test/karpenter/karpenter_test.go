// Package karpenter checks `berth export karpenter` against Karpenter's own CRDs and overlay
// controller, on a real API server. The cloud is Karpenter's fake, stocked with the EC2 table's types.
package karpenter

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	karpenterv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	overlayv1 "sigs.k8s.io/karpenter/pkg/apis/v1alpha1"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"
	"sigs.k8s.io/karpenter/pkg/cloudprovider/fake"
	"sigs.k8s.io/karpenter/pkg/controllers/nodeoverlay"
	"sigs.k8s.io/karpenter/pkg/controllers/state"

	"github.com/berth-dev/berth/pkg/addons"
	"github.com/berth-dev/berth/pkg/api/v1alpha1"
	"github.com/berth-dev/berth/pkg/capacity"
	"github.com/berth-dev/berth/pkg/cli"
	"github.com/berth-dev/berth/pkg/facts"
	"github.com/berth-dev/berth/pkg/fixture"
)

func TestKarpenter(t *testing.T) {
	if os.Getenv("KUBEBUILDER_ASSETS") == "" {
		t.Skip("KUBEBUILDER_ASSETS is not set: run make test")
	}
	RegisterFailHandler(Fail)
	RunSpecs(t, "Karpenter")
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

func nodePool(name string, labels map[string]string) *karpenterv1.NodePool {
	pool := &karpenterv1.NodePool{ObjectMeta: metav1.ObjectMeta{Name: name}}
	pool.Spec.Template.Labels = labels
	pool.Spec.Template.Spec.Requirements = []karpenterv1.NodeSelectorRequirementWithMinValues{}
	pool.Spec.Template.Spec.NodeClassRef = &karpenterv1.NodeClassReference{Group: "karpenter.k8s.aws", Kind: "EC2NodeClass", Name: "default"}
	return pool
}

var _ = Describe("the exported overlays", Ordered, func() {
	var (
		ctx        = context.Background()
		config     *rest.Config
		api        client.Client
		kubeconfig string
		cloud      = fake.NewCloudProvider()
		store      = nodeoverlay.NewInstanceTypeStore()
	)

	BeforeAll(func() {
		log.SetLogger(GinkgoLogr)
		module := must(exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/karpenter").Output())
		environment := &envtest.Environment{
			CRDDirectoryPaths:        []string{filepath.Join(strings.TrimSpace(string(module)), "pkg/apis/crds")},
			ControlPlaneStartTimeout: 2 * time.Minute, ControlPlaneStopTimeout: time.Minute,
		}
		config = must(environment.Start())
		DeferCleanup(environment.Stop)
		api = must(client.New(config, client.Options{}))
		kubeconfig = filepath.Join(GinkgoT().TempDir(), "kubeconfig")
		Expect(os.WriteFile(kubeconfig, environment.KubeConfig, 0o600)).To(Succeed())

		catalogue := func(system string) (all []*cloudprovider.InstanceType) {
			for _, name := range append(capacity.Calculator{}.InstanceTypes(), "z9.big") {
				all = append(all, fake.NewInstanceType(name, fake.WithOperatingSystems(system)))
			}
			return all
		}
		cloud.InstanceTypes = catalogue("linux")
		cloud.InstanceTypesForNodePool = map[string][]*cloudprovider.InstanceType{"windows": catalogue("windows"), "small": cloud.InstanceTypes[:3]}
		for _, object := range []client.Object{
			nodePool("linux", nil), nodePool("windows", nil), nodePool("small", map[string]string{v1alpha1.OverridePrefix + v1alpha1.EBSDriver: "5"}),
			fixture.Node("new-type", "z9.big"), fixture.CSINode("new-type", map[string]int32{v1alpha1.EBSDriver: 63}),
		} {
			Expect(api.Create(ctx, object)).To(Succeed())
		}
	})

	// apply runs the manual's command.
	apply := func(flags ...string) {
		GinkgoHelper()
		var overlays bytes.Buffer
		argv := append([]string{"berth", "export", "karpenter", "--live", "--kubeconfig", kubeconfig}, flags...)
		Expect(cli.Run(ctx, argv, genericiooptions.IOStreams{Out: &overlays, ErrOut: GinkgoWriter})).To(BeZero())
		kubectl := exec.Command(filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "kubectl"), "--kubeconfig", kubeconfig, "--cache-dir", GinkgoT().TempDir(),
			"apply", "-f", "-", "--prune", "-l", "berth.dev/export=karpenter", "--prune-allowlist", "karpenter.sh/v1alpha1/NodeOverlay")
		kubectl.Stdin, kubectl.Stderr = &overlays, GinkgoWriter
		Expect(kubectl.Run()).To(Succeed())
	}
	judge := func() {
		GinkgoHelper()
		controller := nodeoverlay.NewController(clock.RealClock{}, api, cloud, store, state.NewCluster(clock.RealClock{}, api, cloud))
		must(controller.Reconcile(ctx, reconcile.Request{}))
	}
	reason := func() string {
		found := must(addons.Read(ctx, must(dynamic.NewForConfig(config))))
		return facts.Assess(facts.ReadinessInput{Addons: found, Now: time.Now()}).Conditions[0].Reason
	}
	// planned is what Karpenter's scheduler takes each of a pool's types to offer.
	planned := func(pool string) map[string]int64 {
		values := map[string]int64{}
		for _, instanceType := range must(store.ApplyAll(pool, must(cloud.GetInstanceTypes(ctx, nodePool(pool, nil))))) {
			allocatable := instanceType.Allocatable()
			values[instanceType.Name] = allocatable.Name(v1alpha1.DefaultResource, "").Value()
		}
		return values
	}
	valueOf := func(node *corev1.Node) int64 {
		return *capacity.Calculator{}.Node(node, fixture.CSINode("", map[string]int32{v1alpha1.EBSDriver: 63}))[0].Value
	}

	It("pass the CRD, and make requests safe only once Karpenter has accepted them", func() {
		Expect(reason()).To(Equal(facts.ReasonKarpenterNotReady))
		apply()
		Expect(reason()).To(Equal(facts.ReasonKarpenterNotReady))
		judge()
		Expect(reason()).To(Equal(facts.ReasonReady))
	})

	It("give every type its node's value, and no Windows node more than that", func() {
		linux, windows := planned("linux"), planned("windows")
		Expect(linux).To(And(HaveKeyWithValue("m5.large", int64(24)), HaveKeyWithValue("z9.big", int64(63))))
		Expect(windows).To(HaveKeyWithValue("m4.xlarge", int64(25)))
		for name, value := range linux {
			Expect(value).To(Equal(valueOf(fixture.Node("a", name))), name)
			Expect(windows[name]).To(BeNumerically("<=", valueOf(fixture.Node("a", name, fixture.Windows))), name)
		}
	})

	It("follow a pool's override", func() {
		Expect(planned("small")).To(HaveEach(int64(5)))
	})

	It("give the same values if the lower weight wins, as it does before Karpenter 1.9", func() {
		values := func() []map[string]int64 {
			return []map[string]int64{planned("linux"), planned("windows"), planned("small")}
		}
		before := values()
		var overlays overlayv1.NodeOverlayList
		Expect(api.List(ctx, &overlays)).To(Succeed())
		for _, overlay := range overlays.Items {
			overlay.Spec.Weight = new(100 - *overlay.Spec.Weight)
			Expect(api.Update(ctx, &overlay)).To(Succeed())
		}
		judge()
		Expect(values()).To(Equal(before))
	})

	It("are not trusted while a Karpenter outside kube-system has its gate off", func() {
		labels := map[string]string{"app.kubernetes.io/name": "karpenter"}
		deployment := &appsv1.Deployment{
			ObjectMeta: metav1.ObjectMeta{Name: "karpenter", Namespace: "default", Labels: labels},
			Spec: appsv1.DeploymentSpec{Selector: &metav1.LabelSelector{MatchLabels: labels}, Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "controller", Image: "example.invalid/karpenter"}}},
			}},
		}
		Eventually(reason).Should(Equal(facts.ReasonReady))
		Expect(api.Create(ctx, deployment)).To(Succeed())
		Eventually(reason).Should(Equal(facts.ReasonKarpenterNotReady))
		deployment.Spec.Template.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "FEATURE_GATES", Value: "NodeOverlay=true"}}
		Expect(api.Update(ctx, deployment)).To(Succeed())
		Eventually(reason).Should(Equal(facts.ReasonReady))
	})

	It("replace an earlier export without a conflict", func() {
		apply("--bottlerocket")
		judge()
		Expect(reason()).To(Equal(facts.ReasonReady))
		Expect(planned("linux")).To(HaveKeyWithValue("m5.large", int64(23)))
	})

	It("stop being safe when another overlay conflicts with them", func() {
		var overlays overlayv1.NodeOverlayList
		Expect(api.List(ctx, &overlays)).To(Succeed())
		Expect(api.Create(ctx, &overlayv1.NodeOverlay{ObjectMeta: metav1.ObjectMeta{Name: "rival"}, Spec: overlays.Items[1].Spec})).To(Succeed())
		judge()
		Expect(reason()).To(Equal(facts.ReasonKarpenterNotReady))
	})
})
