package addons_test

import (
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/pkg/addons"
	"github.com/berth-dev/berth/pkg/fixture"
	"github.com/berth-dev/berth/pkg/workload"
)

func detect(documents ...string) addons.Addons {
	GinkgoHelper()
	objects := make([]workload.Object, len(documents))
	for i, document := range documents {
		Expect(yaml.Unmarshal([]byte(document), &objects[i])).To(Succeed())
	}
	found, err := addons.Detect(objects)
	Expect(err).NotTo(HaveOccurred())
	return found
}

func owner(kind, name, spec string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {name: %s, namespace: kube-system}, spec: {template: {spec: {%s}}}}`, kind, name, spec)
}

func cni(tag, fields string) string {
	return owner("DaemonSet", "aws-node", fmt.Sprintf(
		`nodeSelector: {kubernetes.io/os: linux}, containers: [{name: aws-node, image: "123456789012.registry.example:443/amazon-k8s-cni%s", %s}]`, tag, fields))
}

var _ = Describe("the VPC CNI", func() {
	const env = `env: [{name: MAX_ENI, value: "3"}, {name: ENABLE_PREFIX_DELEGATION, value: "true"}, {name: ENABLE_POD_ENI, value: maybe},
		{name: AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG, value: "true"}, {name: VPC_ID, value: vpc-private}]`

	It("is read from its DaemonSet", func() {
		found := detect(cni(":v1.19.2-eksbuild.1@sha256:abc", env)).VPCCNI
		Expect(found).To(And(HaveField("MaxENI", BeEquivalentTo(3)), HaveField("PrefixDelegation", true),
			HaveField("CustomNetworking", true), HaveField("Trunk", false)))
		Expect(found.RunsOn(fixture.Node("a", "m5.large"))).To(BeTrue())
		Expect(found.RunsOn(fixture.Node("a", "m5.large", fixture.Windows))).To(BeFalse())
	})

	It("can be saved without private values, and reads the same again", func() {
		found := detect(cni(":v1.19.2", env))
		saved, err := yaml.Marshal(found.Objects()[0])
		Expect(err).NotTo(HaveOccurred())
		Expect(string(saved)).NotTo(Or(ContainSubstring("123456789012"), ContainSubstring("vpc-private")))
		Expect(detect(string(saved)).VPCCNI).To(Equal(found.VPCCNI))
	})

	variables := func(pairs ...string) string {
		var items []string
		for pair := range slices.Chunk(pairs, 2) {
			items = append(items, fmt.Sprintf("{name: %s, value: %q}", pair[0], pair[1]))
		}
		return "env: [" + strings.Join(items, ", ") + "]"
	}

	DescribeTable("may spill into other subnets",
		func(tag, fields string, want bool) { Expect(detect(cni(tag, fields)).VPCCNI.Spills).To(Equal(want)) },
		Entry("with a warm target of addresses", ":v1.18.0", variables("WARM_IP_TARGET", "5"), true),
		Entry("with a minimum of addresses", ":v1.18.0", variables("MINIMUM_IP_TARGET", "5"), true),
		Entry("with prefixes", ":v1.18.0", variables("ENABLE_PREFIX_DELEGATION", "true"), true),
		Entry("but not when it attaches full interfaces", ":v1.18.0", variables("WARM_ENI_TARGET", "1", "WARM_IP_TARGET", "0"), false),
		Entry("nor before it could discover subnets", ":v1.17.1", variables("WARM_IP_TARGET", "5"), false),
		Entry("nor with discovery off", ":v1.18.0", variables("WARM_IP_TARGET", "5", "ENABLE_SUBNET_DISCOVERY", "false"), false),
		Entry("nor with one subnet of its own", ":v1.18.0", variables("WARM_IP_TARGET", "5", "AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG", "true"), false),
	)

	DescribeTable("may use every network card",
		func(tag, fields string, want bool) { Expect(detect(cni(tag, fields)).VPCCNI.MultiNIC).To(Equal(want)) },
		Entry("when told to", ":v1.20.0", variables("ENABLE_MULTI_NIC", "true"), true),
		Entry("even if its version is hidden", "@sha256:abc", variables("ENABLE_MULTI_NIC", "true"), true),
		Entry("when the setting is hidden", ":v1.20.0", `envFrom: [{configMapRef: {name: cni}}]`, true),
		Entry("but not by default", ":v1.20.0", variables(), false),
		Entry("nor when a later variable says no", ":v1.20.0", variables("ENABLE_MULTI_NIC", "true", "ENABLE_MULTI_NIC", "false"), false),
	)

	DescribeTable("has no known bound",
		func(tag, fields string) { Expect(detect(cni(tag, fields)).VPCCNI.Unbounded).To(BeTrue()) },
		Entry("before 1.17.1", ":v1.17.0", env),
		Entry("without a version", "@sha256:abc", env),
		Entry("with settings from a ConfigMap", ":v1.19.2", `envFrom: [{configMapRef: {name: cni}}]`),
		Entry("with one setting from a ConfigMap", ":v1.19.2", `env: [{name: MAX_ENI, valueFrom: {configMapKeyRef: {name: cni, key: max}}}]`),
	)
})

var _ = Describe("autoscalers", func() {
	It("are found by their image, whatever their name", func() {
		found := detect(
			owner("Deployment", "one", `containers: [{image: "registry.example/karpenter/controller:1.7.0", env: [{name: FEATURE_GATES, value: "A=true,NodeOverlay=false"}]}]`),
			owner("Deployment", "two", `containers: [{image: "registry.example/autoscaling/cluster-autoscaler:v1.34.0"}]`))
		Expect(found).To(And(HaveField("Karpenter", "Deployment kube-system/one"), HaveField("OverlaysDisabled", true),
			HaveField("ClusterAutoscaler", "Deployment kube-system/two")))
	})

	DescribeTable("Karpenter's gate for overlays",
		func(fields string, off bool) {
			found := detect(owner("Deployment", "karpenter", `containers: [{name: sidecar, envFrom: [{configMapRef: {name: a}}]}, {name: controller, `+fields+`}]`))
			Expect(found.OverlaysDisabled).To(Equal(off))
			saved, err := yaml.Marshal(found.Objects()[0])
			Expect(err).NotTo(HaveOccurred())
			Expect(detect(string(saved)).OverlaysDisabled).To(Equal(off), "once saved")
			Expect(string(saved)).NotTo(ContainSubstring("private"))
		},
		Entry("is off by default", `env: []`, true),
		Entry("is off where others are listed", `env: [{name: FEATURE_GATES, value: "NodeRepair=true"}]`, true),
		Entry("is off in any spelling", `env: [{name: FEATURE_GATES, value: "NodeOverlay = False"}]`, true),
		Entry("is on in any spelling", `env: [{name: FEATURE_GATES, value: "NodeRepair=false, NodeOverlay=1"}]`, false),
		Entry("follows the last variable", `env: [{name: FEATURE_GATES, value: "NodeOverlay=false"}, {name: FEATURE_GATES, value: "NodeOverlay=true"}]`, false),
		Entry("follows the flag", `args: [--cluster-name=private, --feature-gates, NodeOverlay=true]`, false),
		Entry("follows the flag before the variable", `args: [-feature-gates=NodeRepair=true], env: [{name: FEATURE_GATES, value: "NodeOverlay=true"}]`, true),
		Entry("may be on where it cannot be seen", `envFrom: [{configMapRef: {name: settings}}]`, false),
	)

	It("have their overlays off if any Karpenter that runs has", func() {
		karpenter := func(replicas int, gates string) string {
			return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: karpenter},
 spec: {replicas: %d, template: {spec: {containers: [{name: main, env: [{name: FEATURE_GATES, value: %q}]}]}}}}`, replicas, gates)
		}
		Expect(detect(karpenter(2, ""), karpenter(2, "NodeOverlay=true")).OverlaysDisabled).To(BeTrue())
		Expect(detect(karpenter(2, "NodeOverlay=true"), karpenter(0, "")).OverlaysDisabled).To(BeFalse())
	})

	It("are found by the status that Cluster Autoscaler writes", func() {
		Expect(detect(`{apiVersion: v1, kind: ConfigMap, metadata: {name: cluster-autoscaler-status}}`).ClusterAutoscaler).NotTo(BeEmpty())
	})

	It("are not confused with others, even malformed ones", func() {
		Expect(detect(owner("Deployment", "dns-autoscaler", `containers: [{image: "cluster-proportional-autoscaler:1", env: {}}]`))).To(BeZero())
	})

	DescribeTable("an overlay for m5.large may apply to a pool",
		func(requirement string, want bool) {
			found := detect(
				`{apiVersion: karpenter.sh/v1alpha1, kind: NodeOverlay, spec: {requirements: [{key: node.kubernetes.io/instance-type, operator: In, values: [m5.large]}]}}`,
				`{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: a}, spec: {template: {spec: {requirements: [`+requirement+`]}}}}`)
			Expect(found.Overlays[0].MayApplyTo(&found.NodePools[0])).To(Equal(want))
		},
		Entry("of any type", ``, true),
		Entry("of its family", `{key: karpenter.k8s.aws/instance-family, operator: In, values: [m5]}`, true),
		Entry("but not of another family", `{key: karpenter.k8s.aws/instance-family, operator: In, values: [z9]}`, false),
		Entry("but not one that excludes the type", `{key: node.kubernetes.io/instance-type, operator: NotIn, values: [m5.large]}`, false),
	)
})
