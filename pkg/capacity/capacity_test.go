package capacity_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/pkg/api/v1alpha1"
	"github.com/berth-dev/berth/pkg/capacity"
	"github.com/berth-dev/berth/pkg/fixture"
)

const (
	ebs      = v1alpha1.EBSDriver
	override = v1alpha1.OverridePrefix + ebs
)

type (
	settings = v1alpha1.Attachments
	counts   = map[string]int32
)

func only(calculator capacity.Calculator, node *corev1.Node, registered counts) capacity.Result {
	GinkgoHelper()
	results := calculator.Node(node, fixture.CSINode(node.Name, registered))
	Expect(results).To(HaveLen(1))
	return results[0]
}

func be(value int) OmegaMatcher { return HaveField("Value", HaveValue(BeEquivalentTo(value))) }

var _ = Describe("an EC2 node", func() {
	DescribeTable("matches the published measurements",
		func(networking v1alpha1.Networking, measured map[string]int) {
			for name, want := range measured {
				Expect(only(capacity.Calculator{Settings: settings{Networking: networking}}, fixture.Node("a", name), nil)).To(be(want), name)
			}
		},
		Entry("with one ENI", v1alpha1.NetworkingOverlay,
			map[string]int{"g4dn.xlarge": 24, "g4ad.xlarge": 24, "vt1.3xlarge": 24, "vt1.6xlarge": 22, "vt1.24xlarge": 26}),
		Entry("with all ENIs", v1alpha1.Networking(""),
			map[string]int{"m5.large": 24, "m6i.16xlarge": 12, "i3en.24xlarge": 4, "m7i.large": 31, "m4.xlarge": 38}),
	)

	DescribeTable("shows its arithmetic",
		func(s settings, node *corev1.Node, want int, arithmetic string) {
			Expect(only(capacity.Calculator{Settings: s}, node, nil)).To(And(be(want), HaveField("Arithmetic", arithmetic)))
		},
		Entry("by default", settings{}, fixture.Node("a", "m5.large"),
			24, "27 shared slots (Nitro default) - 1 boot volume - 2 extra ENIs (card maximum) = 24"),
		Entry("with a reserve", settings{Reserve: 3}, fixture.Node("a", "m7i.large"), 28, "32 dedicated slots - 1 boot volume - 3 reserved = 28"),
		Entry("with a reserve above the limit", settings{Reserve: 40}, fixture.Node("a", "m7i.large"),
			0, "32 dedicated slots - 1 boot volume - 40 reserved = -9, so 0"),
		Entry("on Bottlerocket", settings{}, fixture.Node("a", "m7i.large", fixture.Bottlerocket), 30, "32 dedicated slots - 2 boot volumes = 30"),
		Entry("on Auto Mode", settings{}, fixture.Node("a", "m7i.large", fixture.AutoMode), 30, "32 dedicated slots - 2 boot volumes = 30"),
		Entry("with set boot volumes", settings{BootVolumes: new(int32(3))}, fixture.Node("a", "m7i.large", fixture.Bottlerocket),
			29, "32 dedicated slots - 3 boot volumes = 29"),
		Entry("on HyperPod", settings{}, fixture.Node("a", "ml.m7i.large"), 31, "32 dedicated slots - 1 boot volume = 31"),
		Entry("with Windows", settings{}, fixture.Node("a", "m5.large", fixture.Windows), 26, "27 shared slots (Nitro default) - 1 boot volume = 26"),
		Entry("with Windows on Xen", settings{}, fixture.Node("a", "m4.xlarge", fixture.Windows), 25, "26 slots (Windows on Xen) - 1 boot volume = 25"),
		Entry("with a type's capacity set", settings{Reserve: 5, InstanceTypes: map[string]v1alpha1.InstanceType{"m5.large": {Capacity: new(int32(9))}}},
			fixture.Node("a", "m5.large"), 9, "9 set for m5.large"),
		Entry("with a new type's terms set", settings{InstanceTypes: map[string]v1alpha1.InstanceType{"z9.big": {Limit: 27, Shared: new(true), ENIs: 4}}},
			fixture.Node("a", "z9.big"), 23, "27 shared slots - 1 boot volume - 3 extra ENIs (card maximum) = 23"),
		Entry("with an annotation, which outranks a label", settings{},
			fixture.Node("a", "m5.large", fixture.Label(override, "5"), fixture.Annotation(override, "7")), 7, "7 set on the node"),
	)

	It("reports a CSINode count that differs, and does not use it", func() {
		result := only(capacity.Calculator{}, fixture.Node("a", "m5.large"), counts{ebs: 3})
		Expect(result).To(be(24))
		Expect(result.Disagrees()).To(BeTrue())
	})

	It("falls back to CSINode for an unknown type, and to nothing without that", func() {
		calculator, node := capacity.Calculator{Settings: settings{Reserve: 2}}, fixture.Node("a", "z9.big")
		unknown := HaveField("Problems", ConsistOf(MatchError(capacity.ErrUnknownInstanceType)))
		Expect(only(calculator, node, counts{ebs: 30})).To(And(be(28), HaveField("Source", capacity.SourceCSINode), unknown))
		Expect(only(calculator, node, nil)).To(And(HaveField("Value", BeNil()), unknown))
	})

	It("uses CSINode without complaint where the label holds no EC2 type", func() {
		Expect(only(capacity.Calculator{}, fixture.Node("a", "k3s", fixture.On("k3s")), counts{ebs: 25})).To(And(be(25), HaveField("Problems", BeEmpty())))
	})

	DescribeTable("ignores a bad override, and names it",
		func(text string) {
			result := only(capacity.Calculator{}, fixture.Node("a", "m5.large", fixture.Annotation(override, text)), nil)
			Expect(result).To(And(be(24), HaveField("Problems", ConsistOf(MatchError(capacity.ErrInvalidOverride)))))
		},
		EntryDescription("%q"),
		Entry(nil, ""), Entry(nil, "many"), Entry(nil, "-1"), Entry(nil, "2.5"), Entry(nil, "1025"), Entry(nil, "99999999999999999999"),
	)
})

var _ = DescribeTable("a node that gets nothing",
	func(option fixture.NodeOption) {
		Expect(capacity.Calculator{}.Node(fixture.Node("a", "m1.large", option), nil)).To(BeEmpty())
	},
	Entry("is on Fargate", fixture.Fargate),
	Entry("is hybrid", fixture.Hybrid),
	Entry("is virtual", fixture.Label("type", "virtual-kubelet")),
	Entry("has an OpenStack flavor with an EC2 name", fixture.On("openstack")),
)

var _ = Describe("another driver", func() {
	const name = "disk.example.com"
	node := fixture.Node("a", "big", fixture.On("example"))
	with := func(driver v1alpha1.Driver) capacity.Calculator {
		driver.Name, driver.Resource = name, "example.com/disks"
		return capacity.Calculator{Settings: settings{Drivers: []v1alpha1.Driver{driver}}}
	}

	It("gets its count less the reserve, up to the cap", func() {
		Expect(only(with(v1alpha1.Driver{Reserve: 1, Cap: 20}), node, counts{name: 16})).To(be(15))
		Expect(only(with(v1alpha1.Driver{Reserve: 1, Cap: 20}), node, counts{name: 256})).
			To(And(be(20), HaveField("Arithmetic", "256 in CSINode - 1 reserved = 255, capped at 20")))
	})

	It("needs a cap if it reports no count", func() {
		Expect(only(with(v1alpha1.Driver{Cap: 20}), node, counts{name: 0})).To(be(20))
		Expect(only(with(v1alpha1.Driver{}), node, counts{name: 0})).
			To(And(HaveField("Value", BeNil()), HaveField("Problems", ConsistOf(MatchError(capacity.ErrNoCount)))))
	})

	It("gets nothing where it is not registered", func() {
		Expect(with(v1alpha1.Driver{Cap: 20}).Node(node, nil)).To(BeEmpty())
	})
})
