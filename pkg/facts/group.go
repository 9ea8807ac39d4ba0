package facts

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/pkg/addons"
	"github.com/berth-dev/berth/pkg/api/v1alpha1"
)

// perNodeLabels identify one machine, without holding its name.
var perNodeLabels = []string{
	corev1.LabelHostname,
	"alpha.eksctl.io/instance-id",
	"eks.amazonaws.com/instance-id",
	"k3s.io/hostname", "k3s.io/internal-ip", "k3s.io/external-ip",
	"rke2.io/hostname", "rke2.io/internal-ip", "rke2.io/external-ip",
	"doks.digitalocean.com/node-id",
	"rke.cattle.io/machine",
	"plan.upgrade.cattle.io/system-agent-upgrader",
}

// For a pod that requires a label of its own to be NotIn some values, Karpenter gives the new node
// that label with a random int64. An AWS account's number is one digit too short to be taken for one.
const inventedDigits = 13

// groupOf describes one node.
func groupOf(node *corev1.Node, drivers []v1alpha1.Driver) v1alpha1.NodeGroup {
	group := v1alpha1.NodeGroup{
		Kind:         KindOf(node),
		Windows:      IsWindows(node),
		ControlPlane: IsControlPlane(node),
		Attachments:  advertised(node, drivers),
		// The rules read a match on the node's name as one on this label, so it must be there.
		Labels: map[string][]string{corev1.LabelHostname: {}},
	}
	for key, value := range node.Labels {
		group.Labels[key] = []string{value}
		if isPerNode(node, key, value) {
			group.Labels[key] = []string{}
		}
	}
	for _, name := range []string{"os", "arch"} {
		if beta, ok := group.Labels["beta.kubernetes.io/"+name]; ok && group.Labels["kubernetes.io/"+name] == nil {
			group.Labels["kubernetes.io/"+name] = beta
		}
	}
	for _, taint := range node.Spec.Taints {
		if taint.Effect != corev1.TaintEffectPreferNoSchedule && !IsTemporary(taint) {
			group.Taints = append(group.Taints, taintOf(taint))
		}
	}
	slices.SortFunc(group.Taints, compareTaints)
	return group
}

func isPerNode(node *corev1.Node, key, value string) bool {
	if slices.Contains(perNodeLabels, key) {
		return true
	}
	// A node can be named master or windows, and its role and system are still not per-node.
	if strings.HasPrefix(key, "kubernetes.io/") || strings.HasPrefix(key, "beta.kubernetes.io/") {
		return false
	}
	if len(value) >= inventedDigits && node.Labels[addons.NodePoolLabel] != "" && strings.Trim(value, "0123456789") == "" {
		return true
	}
	return value != "" && (value == node.Name || value == node.Labels[corev1.LabelHostname] ||
		strings.HasSuffix(node.Spec.ProviderID, "/"+value))
}

func taintOf(taint corev1.Taint) v1alpha1.Taint {
	return v1alpha1.Taint{Key: taint.Key, Value: taint.Value, Effect: taint.Effect}
}

func compareTaints(a, b v1alpha1.Taint) int {
	return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Value, b.Value), cmp.Compare(a.Effect, b.Effect))
}

// merge returns a group that may match whatever one of its members may match. All but the
// labels and attachments come from the first member.
func merge(members []v1alpha1.NodeGroup) v1alpha1.NodeGroup {
	merged := members[0]
	merged.Labels, merged.Partial, merged.Omitted, merged.Attachments = map[string][]string{}, nil, nil, nil
	carriers := map[string]int{}
	for _, member := range members {
		for key, values := range member.Labels {
			merged.Labels[key] = mergeValues(merged.Labels[key], values)
			carriers[key]++
		}
		for resource, count := range member.Attachments {
			if merged.Attachments == nil {
				merged.Attachments = map[string]int64{}
			}
			merged.Attachments[resource] = max(merged.Attachments[resource], count)
		}
		merged.Partial = append(merged.Partial, member.Partial...)
		merged.Omitted = append(merged.Omitted, member.Omitted...)
	}
	for key, n := range carriers {
		if n < len(members) {
			merged.Partial = append(merged.Partial, key)
		}
	}
	merged.Partial, merged.Omitted = sortedSet(merged.Partial), sortedSet(merged.Omitted)
	return merged
}

// mergeValues takes nil for no values yet, and an empty list for any value.
func mergeValues(known, more []string) []string {
	switch {
	case len(more) == 0 || known != nil && len(known) == 0:
		return []string{}
	case len(more) == 1 && slices.Contains(known, more[0]):
		return known
	}
	if all := sortedSet(slices.Concat(known, more)); len(all) <= maxValuesPerKey {
		return all
	}
	return []string{}
}

// trim leaves out whole families of keys, largest first, until a merged group is within its caps.
// Leaving out a taint, like leaving out a label, can only make the group match more.
func trim(group v1alpha1.NodeGroup) v1alpha1.NodeGroup {
	omitted := func(key string) bool { return slices.Contains(group.Omitted, family(key)) }
	for {
		maps.DeleteFunc(group.Labels, func(key string, _ []string) bool { return omitted(key) })
		if len(group.Labels) <= maxKeysPerGroup {
			break
		}
		sizes := map[string]int{}
		for key := range group.Labels {
			sizes[family(key)]++
		}
		group.Omitted = sortedSet(append(group.Omitted, largest(sizes)))
	}
	if len(group.Omitted) > maxKeysPerGroup {
		group.Omitted = []string{""}
	}
	group.Partial = slices.DeleteFunc(group.Partial, omitted)
	if len(group.Taints) > maxTaintsPerGroup {
		// No pod is then known to reach the group, and so to find room there.
		group.Taints, group.Attachments = group.Taints[:maxTaintsPerGroup], nil
	}
	return group
}

// family is a key's prefix up to its slash. Keys with none share the prefix of every key.
func family(key string) string {
	return key[:strings.IndexByte(key, '/')+1]
}

func largest(sizes map[string]int) string {
	return slices.MaxFunc(slices.Sorted(maps.Keys(sizes)), func(a, b string) int { return cmp.Compare(sizes[a], sizes[b]) })
}
