package autoscaler

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/pkg/addons"
	"github.com/berth-dev/berth/pkg/capacity"
	"github.com/berth-dev/berth/pkg/facts"
)

// TagPrefix and a resource's name make the tag from which Cluster Autoscaler learns that resource.
const TagPrefix = "k8s.io/cluster-autoscaler/node-template/resources/"

var groupLabels = []string{
	"eks.amazonaws.com/nodegroup", "alpha.eksctl.io/nodegroup-name", "kops.k8s.io/instancegroup",
	"kubernetes.azure.com/agentpool", "cloud.google.com/gke-nodepool", "doks.digitalocean.com/node-pool", "hcloud/node-group",
}

// Group is a node group and the tags that it needs.
type Group struct {
	// Name is empty for nodes that have no group label. They are grouped by instance type.
	Name          string            `json:"name"`
	InstanceTypes []string          `json:"instanceTypes"`
	Tags          map[string]string `json:"tags"`
	// Unknown lists the resources that get no tag, because some node's capacity is unknown.
	Unknown []string `json:"unknown,omitempty"`
}

// Groups returns the groups of today's nodes, without Karpenter's. A mixed group gets its lowest value.
func Groups(in Input) []Group {
	type key struct{ name, instanceType string }
	results := map[key][]capacity.Result{}
	for _, node := range in.Nodes {
		if node.Labels[addons.NodePoolLabel] != "" || facts.IsAutoMode(node) {
			continue
		}
		k := key{name: groupName(node)}
		if k.name == "" {
			k.instanceType = facts.InstanceType(node)
		}
		if found := in.Calculator.Node(node, in.CSINodes[node.Name]); len(found) > 0 {
			results[k] = append(results[k], found...)
		}
	}
	groups := []Group{}
	for _, k := range slices.SortedFunc(maps.Keys(results), func(a, b key) int {
		return cmp.Or(strings.Compare(a.name, b.name), strings.Compare(a.instanceType, b.instanceType))
	}) {
		groups = append(groups, group(k.name, results[k]))
	}
	return groups
}

// GroupOf returns the EBS tag for a group of these EC2 types, which need have no node.
func GroupOf(in Input, instanceTypes []string, windows bool) (Group, error) {
	var results []capacity.Result
	machine := in.planned()
	for _, name := range instanceTypes {
		machine.InstanceType, machine.Windows = name, windows
		value, ok := in.Calculator.Machine(machine)
		if !ok {
			return Group{}, fmt.Errorf("%w %q: add it to attachments.instanceTypes", capacity.ErrUnknownInstanceType, name)
		}
		resource := corev1.ResourceName(in.Calculator.Settings.AllDrivers()[0].Resource)
		results = append(results, capacity.Result{Resource: resource, InstanceType: name, Value: &value})
	}
	return group("", results), nil
}

func groupName(node *corev1.Node) string {
	for _, key := range groupLabels {
		if name := node.Labels[key]; name != "" {
			return name
		}
	}
	return ""
}

func group(name string, results []capacity.Result) Group {
	lowest, types, unknown := map[string]int64{}, map[string]bool{}, map[string]bool{}
	for _, result := range results {
		types[result.InstanceType] = true
		if result.Value == nil {
			unknown[string(result.Resource)] = true
		} else {
			lower(lowest, string(result.Resource), *result.Value)
		}
	}
	g := Group{Name: name, InstanceTypes: slices.Sorted(maps.Keys(types)), Tags: map[string]string{}, Unknown: slices.Sorted(maps.Keys(unknown))}
	for resource, value := range lowest {
		if !unknown[resource] {
			g.Tags[TagPrefix+resource] = strconv.FormatInt(value, 10)
		}
	}
	return g
}
