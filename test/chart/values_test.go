package chart

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/pkg/api/v1alpha1"
)

// Helm lists kinds, such as v1/Namespace, only when it has asked a cluster.
const (
	aCluster       = "--api-versions=v1/Namespace"
	withGatekeeper = "--api-versions=templates.gatekeeper.sh/v1,syncset.gatekeeper.sh/v1alpha1"
	withKyverno    = "--api-versions=kyverno.io/v1,policies.kyverno.io/v1"
)

func valuesFile(text string) string {
	GinkgoHelper()
	path := filepath.Join(GinkgoT().TempDir(), "values.yaml")
	Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	return "--values=" + path
}

func settingsOf(objects rendered) *v1alpha1.ClusterGuardrails {
	GinkgoHelper()
	return as[v1alpha1.ClusterGuardrails](objects.get("ClusterGuardrails/default"))
}

func syncerOf(objects rendered) corev1.PodTemplateSpec {
	GinkgoHelper()
	return as[appsv1.Deployment](objects.get("Deployment/berth-syncer")).Spec.Template
}

var _ = Describe("values", func() {
	DescribeTable("are refused, with the reason",
		func(reason string, flags ...string) {
			Expect(template(flags...)).Error().To(MatchError(ContainSubstring(reason)))
		},
		Entry("with no image", "image.repository is not set", "--set=image.repository="),
		Entry("with a tag in the repository", "put that in image.tag", "--set=image.repository=registry.example/berth:v1"),
		Entry("with an unknown key", "'replicaCount' not allowed", "--set=replicaCount=3"),
		Entry("with an unknown key in a group", "'timeout' not allowed", "--set=webhook.timeout=3"),
		Entry("with an unknown setting", "'takeover' not allowed", "--set=attachments.takeover=true"),
		Entry("with an unknown key in a list", "'namespace' not allowed", "--set=exemptions[0].rules={attachments},exemptions[0].namespace=a"),
		Entry("with an unknown rule", "'linux-selecter'", "--set=rules.linux-selecter.mode=warn"),
		Entry("with an unknown rule in an exemption", "/exemptions/0/rules/0", "--set=exemptions[0].rules={linux},exemptions[0].namespaces={a}"),
		Entry("with an unknown mode", "'audit', 'warn', 'enforce'", "--set=mode=deny"),
		Entry("with a string for a switch", "/fix", "--set-string=fix=false"),
		Entry("with two ports the same", "must differ", "--set=monitoring.port=9443"),
		Entry("with canaries in an excluded namespace", "would prove nothing", "--set=excludedNamespaces={default}"),
		Entry("with both engines in the cluster", "both Gatekeeper and Kyverno", aCluster, withGatekeeper, withKyverno),
		Entry("with Gatekeeper chosen but absent", "install or upgrade Gatekeeper", aCluster, "--set=engine=gatekeeper"),
		Entry("with no engine, on a cluster too old for native policies", "needs Kubernetes 1.34", aCluster, "--kube-version=v1.33.9-eks-113cf36"),
		Entry("with a Kyverno that is too old", "install or upgrade Kyverno", aCluster, "--api-versions=kyverno.io/v1"),
	)

	DescribeTable("choose the engine",
		func(engine string, flags ...string) {
			Expect(settingsOf(render(flags...)).Labels).To(HaveKeyWithValue("berth.dev/engine", engine))
		},
		Entry("Gatekeeper where it is installed", "gatekeeper", aCluster, withGatekeeper),
		Entry("Kyverno where it is installed", "kyverno", aCluster, withKyverno),
		Entry("native where there is none", "native", aCluster, "--kube-version=v1.34.0-eks-113cf36"),
		Entry("as told where there are two", "kyverno", aCluster, withGatekeeper, withKyverno, "--set=engine=kyverno"),
	)

	It("become the settings as they were written, false and zero included", func() {
		const settings = `
mode: warn
fix: false
exemptionAnnotation: false
excludedNamespaces: [berth-system, legacy]
rules: {linux-selector: {mode: enforce, fix: true}}
exemptions: [{rules: [fargate-taint, no-node], podLabels: {team: "{{ .Release.Name }}", tier: "010", canary: "no"}}]
attachments: {bootVolumes: 0, instanceTypes: {m9.large: {limit: 32, shared: false}}}
fargate: {profiles: [{name: all, selectors: [{namespace: "*"}]}]}
`
		var written v1alpha1.Settings
		Expect(yaml.UnmarshalStrict([]byte(settings), &written)).To(Succeed())
		objects := render(valuesFile(settings))
		Expect(settingsOf(objects).Spec).To(Equal(written))

		By("keeping an equal copy for the syncer to restore")
		kept := as[corev1.ConfigMap](objects.get("ConfigMap/berth-settings")).Data["clusterguardrails.yaml"]
		Expect(settingsOf(parse(kept)).Spec).To(Equal(written))
	})

	DescribeTable("exclude Berth's and the engine's namespaces",
		func(excluded []string, flags ...string) {
			Expect(settingsOf(render(flags...)).Spec.ExcludedNamespaces).To(Equal(excluded))
		},
		Entry("beside the user's", []string{"berth-system", "kyverno", "legacy"}, "--set=engine=kyverno,excludedNamespaces={legacy}"),
		Entry("but never kube-system", []string{"opa"}, "--namespace=kube-system", "--set=engine=gatekeeper,engineNamespace=opa"),
	)

	DescribeTable("name the image",
		func(values, image string) {
			Expect(syncerOf(render(valuesFile(values))).Spec.Containers[0].Image).To(MatchRegexp("^registry.example/berth" + image + "$"))
		},
		Entry("by the chart's version", "{}", `:v\d+\.\d+\.\d+`),
		Entry("by a tag that YAML reads as a number", "image: {tag: 20260104}", ":20260104"),
		Entry("by digest before tag", "image: {tag: v1, digest: 'sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef'}", "@sha256:[0-9a-f]{64}"),
	)
})
