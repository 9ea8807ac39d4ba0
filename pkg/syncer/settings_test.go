package syncer_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/pkg/facts"
	"github.com/berth-dev/berth/pkg/fixture"
)

var _ = Describe("the settings", func() {
	const reserve = `{"spec": {"attachments": {"reserve": 4}}}`
	BeforeEach(func() {
		create(fixture.Node("a", "m5.large"), &corev1.ConfigMap{
			ObjectMeta: metav1.ObjectMeta{Name: "copy", Namespace: namespace},
			Data: map[string]string{"clusterguardrails.yaml": `{apiVersion: berth.dev/v1alpha1, kind: ClusterGuardrails,
 metadata: {name: default}, spec: {attachments: {reserve: 4}}}`},
		})
	})

	It("are restored with what the facts remembered, and hold while they are gone", func() {
		configure(reserve)
		windows := fixture.Node("w", "m5.large", fixture.Windows, fixture.Label("pool", "legacy"))
		create(windows)
		s := start("--restore-from=copy")
		Eventually(status).Should(HaveField("Windows.Labels", HaveKey("pool")))
		Expect(api.Delete(ctx, windows)).To(Succeed())
		Eventually(status).Should(HaveField("Nodes.Windows", BeZero()))
		Eventually(value("a")).Should(Equal(20))

		Expect(api.Delete(ctx, guardrails())).To(Succeed())
		create(fixture.Node("b", "m5.large"))
		Eventually(status).Should(And(haveReason(facts.ReasonReady), HaveField("Windows.Labels", HaveKey("pool"))))
		Eventually(value("b")).Should(Equal(20))
		Expect([]int{s.count(nodeWrites + "a/"), s.count(nodeWrites + "b/")}).To(HaveEach(1))
	})

	It("are restored for the tool that applied them, which can then take a field out", func() {
		const tool = client.FieldOwner("kustomize-controller")
		apply := func(text string) {
			object := &unstructured.Unstructured{}
			Expect(yaml.Unmarshal([]byte(text), object)).To(Succeed())
			Expect(api.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), tool)).To(Succeed())
		}
		const (
			bare     = `{apiVersion: berth.dev/v1alpha1, kind: ClusterGuardrails, metadata: {name: default}, spec: {mode: audit}}`
			reserved = `{apiVersion: berth.dev/v1alpha1, kind: ClusterGuardrails, metadata: {name: default}, spec: {attachments: {reserve: 4}}}`
		)
		apply(reserved)
		apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: applied, namespace: default}, data: {clusterguardrails.yaml: "` + reserved + `"}}`)
		start("--restore-from=applied")
		Eventually(value("a")).Should(Equal(20))
		Expect(api.Delete(ctx, guardrails())).To(Succeed())
		Eventually(status).Should(haveReason(facts.ReasonReady))

		apply(bare)
		Eventually(value("a")).Should(Equal(24))
	})

	It("are waited for, where they are expected", func() {
		health := freeAddress()
		start("--restore-from=copy", "--health-probe-bind-address="+health)
		Eventually(fetch(health, "/readyz")).Should(Equal("ok"))
		Consistently(value("a")).Should(Equal(absent))
		configure(reserve)
		Eventually(value("a")).Should(Equal(20))
	})

	It("stop injection and all writes when marked for an uninstall, and then stay deleted", func() {
		configure(reserve)
		start("--restore-from=copy")
		Eventually(status).Should(haveReason(facts.ReasonReady))
		configure(`{"metadata": {"annotations": {"berth.dev/uninstalling": "true"}}}`)
		Eventually(status).Should(And(haveReason(facts.ReasonUninstalling), HaveField("Injectable", BeEmpty())))

		Expect(api.Delete(ctx, guardrails())).To(Succeed())
		create(fixture.Node("b", "m5.large"))
		Consistently(func() error { _, err := status(); return err }, "4s").Should(Satisfy(apierrors.IsNotFound))
		Expect(value("b")()).To(Equal(absent))
	})
})

var _ = DescribeTable("the CRD rejects",
	func(spec, message string) {
		create(guardrails())
		Expect(api.Patch(ctx, guardrails(), client.RawPatch(types.MergePatchType, []byte(`{"spec": `+spec+`}`)))).
			To(MatchError(ContainSubstring(message)))
	},
	Entry("an unknown mode", `{"mode": "block"}`, "Unsupported value"),
	Entry("a negative reserve", `{"attachments": {"reserve": -1}}`, "greater than or equal to 0"),
	Entry("a built-in resource", `{"attachments": {"resource": "cpu"}}`, "should match"),
	Entry("a resource under kubernetes.io", `{"attachments": {"resource": "kubernetes.io/slots"}}`, "cannot be under kubernetes.io"),
	Entry("a type with both a capacity and a limit", `{"attachments": {"instanceTypes": {"z9.big": {"capacity": 1, "limit": 2, "shared": false}}}}`, "either capacity or limit"),
	Entry("a shared limit without ENIs", `{"attachments": {"instanceTypes": {"z9.big": {"limit": 27, "shared": true}}}}`, "set enis"),
	Entry("EBS as another driver", `{"attachments": {"drivers": [{"name": "ebs.csi.aws.com", "resource": "a.io/b"}]}}`, "EBS is built in"),
	Entry("two drivers with one resource", `{"attachments": {"drivers": [{"name": "a", "resource": "a.io/b"}, {"name": "b", "resource": "a.io/b"}]}}`, "of its own"),
	Entry("a role among the Fargate keys", `{"fargate": {"nodeLabelKeys": ["node-role.kubernetes.io/control-plane"]}}`, "a control-plane role"),
	Entry("an exemption for everything", `{"exemptions": [{"rules": ["attachments"]}]}`, "needs namespaces or podLabels"),
)
