package capacity

import (
	"cmp"

	"github.com/berth-dev/berth/pkg/api/v1alpha1"
	"github.com/berth-dev/berth/pkg/capacity/ec2"
)

const (
	addressesPerPrefix = 16
	// The node's own subnet, and the one that is added when that runs short.
	defaultPodSubnets = 2
)

// enis returns the most interfaces that the default network card will have, the primary one included.
func (c Calculator) enis(machine Machine, row ec2.Limits) (count int64, basis string) {
	count, basis = max(row.ENIs, 1), "card maximum"
	cni := c.VPCCNI
	switch networking := c.Settings.Networking; {
	case networking == v1alpha1.NetworkingAllENIs:
		return count, basis
	case networking == v1alpha1.NetworkingOverlay, machine.Windows:
		return 1, ""
	case cni == nil, cni.Unbounded, machine.OtherCNI:
		return count, basis
	}
	if cni.MaxENI > 0 && cni.MaxENI < count {
		count, basis = cni.MaxENI, "MAX_ENI"
	}
	if machine.MaxPods > 0 && row.Addresses > 1 {
		if needed := c.enisForPods(machine, row); needed < count {
			return needed, "VPC CNI"
		}
	}
	return count, basis
}

// enisForPods follows the VPC CNI, which stops once the node has an address for each possible pod.
// Before that it attaches an interface only when those that it has are full, or their subnets are.
func (c Calculator) enisForPods(machine Machine, row ec2.Limits) int64 {
	cni := c.VPCCNI
	podsPerENI := row.Addresses - 1
	if cni.PrefixDelegation {
		podsPerENI *= addressesPerPrefix
	}
	full := (machine.MaxPods-1)/podsPerENI + 1
	// The primary interface is filled after launch, so its subnet can run dry first.
	needed := full + 1
	if cni.Spills {
		needed = max(needed, full*int64(cmp.Or(c.Settings.PodSubnets, defaultPodSubnets)))
	}
	// Each of these is an interface that holds no ordinary pod.
	for _, has := range []bool{cni.CustomNetworking, cni.Trunk, machine.HyperPod, machine.EFAs > 0} {
		if has {
			needed++
		}
	}
	return needed
}

// otherCards returns the number of interfaces beyond the default network card. One on each card has
// addresses for 49 pods that ask for them; setting aside more would leave some types no slot at all.
func (c Calculator) otherCards(machine Machine, row ec2.Limits) int64 {
	others := max(row.Cards-1, 0)
	if c.VPCCNI != nil && c.VPCCNI.MultiNIC && !machine.OtherCNI && !machine.Windows {
		return others
	}
	return min(machine.EFAs, others)
}
