package capacity_test

import (
	"math/rand/v2"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/pkg/addons"
	"github.com/berth-dev/berth/pkg/api/v1alpha1"
	"github.com/berth-dev/berth/pkg/capacity"
	"github.com/berth-dev/berth/pkg/fixture"
)

// An m6i.16xlarge has 27 shared slots, and up to 15 ENIs with 49 addresses for pods.
const (
	podsPerENI = 49
	cardENIs   = 15
)

func enisSetAside(calculator capacity.Calculator, maxPods int, options ...fixture.NodeOption) int {
	options = append(options, fixture.Advertising(corev1.ResourcePods, int64(maxPods)))
	return 27 - int(*only(calculator, fixture.Node("a", "m6i.16xlarge", options...), nil).Value)
}

var _ = Describe("network interfaces", func() {
	DescribeTable("are set aside only as far as the VPC CNI can attach them",
		func(cni addons.VPCCNI, maxPods, enis int, options ...fixture.NodeOption) {
			Expect(enisSetAside(capacity.Calculator{VPCCNI: &cni}, maxPods, options...)).To(Equal(enis))
		},
		Entry("for pods that fill two exactly", addons.VPCCNI{}, 98, 3),
		Entry("for one pod more", addons.VPCCNI{}, 99, 4),
		Entry("for more pods than the card can hold", addons.VPCCNI{}, 737, 15),
		Entry("with prefix delegation", addons.VPCCNI{PrefixDelegation: true, Spills: true}, 250, 2),
		Entry("with custom networking and a trunk", addons.VPCCNI{CustomNetworking: true, Trunk: true}, 98, 5),
		Entry("with MAX_ENI", addons.VPCCNI{MaxENI: 2}, 737, 2),
		Entry("when it may spill into a second subnet", addons.VPCCNI{Spills: true}, 110, 6),
		Entry("on HyperPod", addons.VPCCNI{}, 98, 4, fixture.Label(corev1.LabelInstanceTypeStable, "ml.m6i.16xlarge")),
		Entry("beside an EFA", addons.VPCCNI{}, 98, 4, fixture.EFAs(1)),
		Entry("when the number of pods is unknown", addons.VPCCNI{}, 0, 15),
		Entry("when the CNI has no known bound", addons.VPCCNI{Unbounded: true}, 98, 15),
	)

	// A trn1n.32xlarge has 28 shared slots, and 16 cards of 5 ENIs.
	DescribeTable("on other network cards are set aside",
		func(calculator capacity.Calculator, want int, options ...fixture.NodeOption) {
			Expect(only(calculator, fixture.Node("a", "trn1n.32xlarge", options...), nil)).To(be(want))
		},
		Entry("with multi-NIC", capacity.Calculator{VPCCNI: &addons.VPCCNI{MultiNIC: true, Unbounded: true}}, 28-1-4-15),
		Entry("with an EFA on each", capacity.Calculator{}, 28-1-4-15, fixture.EFAs(16)),
		Entry("with an EFA on some", capacity.Calculator{}, 28-1-4-2, fixture.EFAs(2)),
		Entry("with EFAs and an overlay", capacity.Calculator{Settings: settings{Networking: v1alpha1.NetworkingOverlay}}, 28-1-15, fixture.EFAs(16)),
		Entry("but not otherwise", capacity.Calculator{}, 28-1-4),
	)

	It("on other network cards cost nothing where the limit is dedicated", func() {
		Expect(only(capacity.Calculator{}, fixture.Node("a", "p5.48xlarge", fixture.EFAs(32)), nil).Arithmetic).NotTo(ContainSubstring("ENI"))
	})

	It("never outnumber those set aside, however pods come and go and subnets run dry", func() {
		reached := 0
		for seed := range uint64(300) {
			random := rand.New(rand.NewPCG(seed, 0))
			subnets, maxPods := 1+random.IntN(4), 1+random.IntN(200)
			limit := enisSetAside(capacity.Calculator{
				Settings: settings{PodSubnets: int32(subnets)}, VPCCNI: &addons.VPCCNI{Spills: true},
			}, maxPods)
			most := mostENIs(random, subnets, maxPods)
			Expect(most).To(BeNumerically("<=", limit), "seed %d", seed)
			if most == limit {
				reached++
			}
		}
		Expect(reached).To(BeNumerically(">", 30), "the bound is not loose")
	})
})

// mostENIs plays the VPC CNI with WARM_IP_TARGET, as increaseDatastorePool in its ipamd.go has it.
// Between bursts of pods, all but one pod on each interface leave, and other subnets run dry.
func mostENIs(random *rand.Rand, subnets, maxPods int) int {
	type eni struct{ subnet, addresses int }
	enis := []eni{{}}
	for range 20 {
		open := random.IntN(subnets)
		for i := range enis {
			enis[i].addresses = min(enis[i].addresses, 1)
		}
		for total := len(enis); total < maxPods; total++ {
			if i := slices.IndexFunc(enis, func(e eni) bool { return e.subnet == open && e.addresses < podsPerENI }); i >= 0 {
				enis[i].addresses++
			} else if len(enis) < cardENIs {
				enis = append(enis, eni{open, 1})
			}
		}
	}
	return len(enis)
}
