package capacity

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/berth-dev/berth/pkg/capacity/ec2"
	"github.com/berth-dev/berth/pkg/facts"
)

const (
	windowsXenLimit = 26
	efaResource     = "vpc.amazonaws.com/efa"
)

// Machine describes an EC2 node, which need not exist yet.
type Machine struct {
	InstanceType string
	Windows      bool
	// DataVolume is set for Bottlerocket and Auto Mode, which boot with a second volume.
	DataVolume bool
	// OtherCNI is set where the cluster's VPC CNI does not run.
	OtherCNI bool
	// HyperPod nodes have an interface of SageMaker's.
	HyperPod bool
	// EFAs is the number of Elastic Fabric Adapters.
	EFAs int64
	// MaxPods is zero if it is unknown.
	MaxPods int64
}

// InstanceTypes lists, in order, the EC2 types of the table and of the settings.
func (c Calculator) InstanceTypes() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(ec2.Table())), maps.Keys(c.Settings.InstanceTypes))
	slices.Sort(names)
	return slices.Compact(names)
}

// Machine returns the EBS capacity that Node would give such a node. It is false for an unknown type.
func (c Calculator) Machine(machine Machine) (int64, bool) {
	_, total, ok := c.slots(machine)
	return total.result(), ok
}

// HasDataVolume reports whether the node boots with two volumes.
func HasDataVolume(node *corev1.Node) bool {
	return facts.IsAutoMode(node) || strings.Contains(strings.ToLower(node.Status.NodeInfo.OSImage), "bottlerocket")
}

// EFAs returns the number of Elastic Fabric Adapters that the node's device plugin has found.
func EFAs(node *corev1.Node) int64 {
	return node.Status.Capacity.Name(efaResource, resource.DecimalSI).Value()
}

func (c Calculator) machine(node *corev1.Node) Machine {
	return Machine{
		InstanceType: facts.InstanceType(node),
		Windows:      facts.IsWindows(node),
		DataVolume:   HasDataVolume(node),
		OtherCNI:     facts.IsAutoMode(node) || c.VPCCNI != nil && !c.VPCCNI.RunsOn(node),
		HyperPod:     facts.IsHyperPod(node),
		EFAs:         EFAs(node),
		MaxPods:      node.Status.Capacity.Pods().Value(),
	}
}

func (c Calculator) slots(machine Machine) (source string, total sum, ok bool) {
	source = SourceTable
	row, known := ec2.Table()[machine.InstanceType]
	switch override, overridden := c.Settings.InstanceTypes[machine.InstanceType]; {
	case overridden && override.Capacity != nil:
		return SourceTypeOverride, start(int64(*override.Capacity), "set for "+machine.InstanceType), true
	case overridden:
		source = SourceTypeOverride
		row = ec2.Limits{
			Attachments: int64(override.Limit),
			Shared:      override.Shared != nil && *override.Shared,
			ENIs:        int64(override.ENIs),
			Addresses:   row.Addresses,
			Cards:       row.Cards,
		}
	case !known:
		return SourceUnknown, sum{}, false
	}

	total = limit(machine, row)
	boot := c.bootVolumes(machine)
	total = total.less(boot, plural(boot, "boot volume")).less(int64(c.Settings.Reserve), "reserved")
	if row.Shared {
		enis, basis := c.enis(machine, row)
		total = total.less(enis-1, plural(enis-1, "extra ENI")+" ("+basis+")")
		others := c.otherCards(machine, row)
		total = total.less(others, plural(others, "ENI")+" on other network cards")
	}
	return source, total, true
}

func limit(machine Machine, l ec2.Limits) sum {
	switch {
	case l.Xen && machine.Windows:
		return start(windowsXenLimit, "slots (Windows on Xen)")
	case l.Xen:
		return start(l.Attachments, "slots (Xen)")
	case l.Assumed:
		return start(l.Attachments, "shared slots (Nitro default)")
	case l.Shared:
		return start(l.Attachments, "shared slots")
	}
	return start(l.Attachments, "dedicated slots")
}

func (c Calculator) bootVolumes(machine Machine) int64 {
	switch {
	case c.Settings.BootVolumes != nil:
		return int64(*c.Settings.BootVolumes)
	case machine.DataVolume:
		return 2
	}
	return 1
}

func plural(n int64, noun string) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}
