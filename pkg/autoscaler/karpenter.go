// Package autoscaler tells autoscalers the capacity of nodes that do not exist yet. A value here is
// never above the one that such a node will get, or an autoscaler would launch nodes in vain.
package autoscaler

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-dev/berth/pkg/addons"
	"github.com/berth-dev/berth/pkg/api/v1alpha1"
	"github.com/berth-dev/berth/pkg/capacity"
)

// ExportLabel marks the overlays, so that `kubectl apply --prune` can remove those no longer needed.
const ExportLabel = "berth.dev/export"

// Karpenter rejects overlays of one weight that overlap, as they do for a type that can run either system.
const (
	typeWeight = 10 + iota
	windowsWeight
	poolWeight
)

// Input describes a cluster. All but the calculator may be empty.
type Input struct {
	Calculator capacity.Calculator
	Nodes      []*corev1.Node
	CSINodes   map[string]*storagev1.CSINode
	NodePools  []addons.NodePool
	// DataVolume says that new EC2 nodes may boot with a second volume, as Bottlerocket does.
	DataVolume bool
}

// planned describes a new node, but for its type. Where any node has an Elastic Fabric Adapter, a new
// one may have one on every card: Karpenter launches it so for a pod that asks for one.
func (in *Input) planned() capacity.Machine {
	machine := capacity.Machine{DataVolume: in.DataVolume}
	if slices.ContainsFunc(in.Nodes, func(node *corev1.Node) bool { return capacity.EFAs(node) > 0 }) {
		machine.EFAs = math.MaxInt64
	}
	return machine
}

// Overlays returns Karpenter NodeOverlays: for each driver, one for each distinct capacity. No two
// of a driver's match one node, since Karpenter before 1.9 lets the lower weight win.
func Overlays(in Input) []addons.NodeOverlay {
	var overlays []addons.NodeOverlay
	for _, driver := range in.Calculator.Settings.AllDrivers() {
		pools := in.overridden(driver)
		var scope []corev1.NodeSelectorRequirement
		if len(pools) > 0 {
			scope = append(scope, notIn(addons.NodePoolLabel, slices.Sorted(maps.Keys(pools))...))
		}

		linux, windows := in.observed(driver), map[string]int64{}
		if driver.Name == v1alpha1.EBSDriver {
			machine := in.planned()
			for _, machine.InstanceType = range in.Calculator.InstanceTypes() {
				linux[machine.InstanceType], _ = in.Calculator.Machine(machine)
			}
		}
		for _, class := range classes(linux) {
			requirements := append([]corev1.NodeSelectorRequirement{class.requirement}, scope...)
			if own := in.onWindows(driver, class); own != nil {
				maps.Copy(windows, own)
				requirements = append(requirements, notIn(corev1.LabelOSStable, string(corev1.Windows)))
			}
			overlays = append(overlays, overlay(driver, fmt.Sprint(class.value), typeWeight, class.value, requirements...))
		}
		for _, class := range classes(windows) {
			requirements := append([]corev1.NodeSelectorRequirement{class.requirement, addons.In(corev1.LabelOSStable, string(corev1.Windows))}, scope...)
			overlays = append(overlays, overlay(driver, fmt.Sprint("windows-", class.value), windowsWeight, class.value, requirements...))
		}
		for _, name := range slices.Sorted(maps.Keys(pools)) {
			overlays = append(overlays, overlay(driver, "pool-"+name, poolWeight, pools[name], addons.In(addons.NodePoolLabel, name)))
		}
	}
	return overlays
}

// overridden returns the value of each NodePool whose nodes get the override label.
func (in *Input) overridden(driver v1alpha1.Driver) map[string]int64 {
	values := map[string]int64{}
	for _, pool := range in.NodePools {
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: pool.Spec.Template.Metadata.Labels}}
		for _, result := range in.Calculator.Node(node, nil) {
			if result.Driver == driver.Name && result.Source == capacity.SourceNodeOverride {
				values[pool.Metadata.Name] = *result.Value
			}
		}
	}
	return values
}

// onWindows returns a value for each of the class's types, or nil if the class's own is low enough for all.
func (in *Input) onWindows(driver v1alpha1.Driver, c class) map[string]int64 {
	if driver.Name != v1alpha1.EBSDriver {
		return nil
	}
	values, differs := map[string]int64{}, false
	for _, name := range c.requirement.Values {
		values[name] = c.value
		if value, known := in.Calculator.Machine(capacity.Machine{InstanceType: name, Windows: true}); known && value < c.value {
			values[name], differs = value, true
		}
	}
	if !differs {
		return nil
	}
	return values
}

func notIn(key string, values ...string) corev1.NodeSelectorRequirement {
	return corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpNotIn, Values: values}
}

// observed returns the lowest value that today's nodes of each type have from their driver.
func (in *Input) observed(driver v1alpha1.Driver) map[string]int64 {
	values := map[string]int64{}
	for _, node := range in.Nodes {
		for _, result := range in.Calculator.Node(node, in.CSINodes[node.Name]) {
			fromDriver := result.Source == capacity.SourceCSINode || result.Source == capacity.SourceCap
			if result.Driver == driver.Name && fromDriver && result.InstanceType != "" {
				lower(values, result.InstanceType, *result.Value)
			}
		}
	}
	return values
}

func lower(values map[string]int64, key string, value int64) {
	if known, ok := values[key]; !ok || value < known {
		values[key] = value
	}
}

// class is the instance types that have one capacity.
type class struct {
	value       int64
	requirement corev1.NodeSelectorRequirement
}

func classes(values map[string]int64) (all []class) {
	types := map[int64][]string{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		types[values[name]] = append(types[values[name]], name)
	}
	for _, value := range slices.Sorted(maps.Keys(types)) {
		all = append(all, class{value, addons.In(corev1.LabelInstanceTypeStable, types[value]...)})
	}
	return all
}

func overlay(driver v1alpha1.Driver, suffix string, weight int32, value int64, requirements ...corev1.NodeSelectorRequirement) addons.NodeOverlay {
	// A driver's name may hold what an object's name may not.
	name := strings.ToLower(strings.NewReplacer(".", "-", "_", "-").Replace(driver.Name))
	return addons.NodeOverlay{
		TypeMeta: metav1.TypeMeta{APIVersion: "karpenter.sh/v1alpha1", Kind: "NodeOverlay"},
		Metadata: addons.Metadata{Name: "berth-" + name + "-" + suffix, Labels: map[string]string{ExportLabel: "karpenter"}},
		Spec: addons.NodeOverlaySpec{
			Weight:       weight,
			Requirements: requirements,
			Capacity:     corev1.ResourceList{corev1.ResourceName(driver.Resource): *resource.NewQuantity(value, resource.DecimalSI)},
		},
	}
}
