package facts

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/pkg/api/v1alpha1"
)

// ComputeTypeLabel is fargate, auto or hybrid on those EKS nodes, and absent on plain EC2.
const ComputeTypeLabel = "eks.amazonaws.com/compute-type"

var roleLabels = []string{
	"node-role.kubernetes.io/control-plane",
	"node-role.kubernetes.io/controlplane",
	"node-role.kubernetes.io/master",
	"node.kubernetes.io/microk8s-controlplane",
}

// KindOf tells ordinary nodes from Fargate, hybrid and virtual ones.
func KindOf(node *corev1.Node) v1alpha1.NodeKind {
	switch {
	case node.Labels[ComputeTypeLabel] == "fargate":
		return v1alpha1.NodeKindFargate
	case node.Labels[ComputeTypeLabel] == "hybrid":
		return v1alpha1.NodeKindHybrid
	case node.Labels["type"] == "virtual-kubelet",
		slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == "virtual-kubelet.io/provider" }):
		return v1alpha1.NodeKindVirtual
	}
	return v1alpha1.NodeKindOrdinary
}

// IsWindows reports whether the node runs Windows.
func IsWindows(node *corev1.Node) bool {
	return node.Labels[corev1.LabelOSStable] == "windows" || node.Labels["beta.kubernetes.io/os"] == "windows"
}

// isForeign reports whether the nodes run another system than Linux, as Windows or macOS.
func isForeign(group v1alpha1.NodeGroup) bool {
	return group.Windows || slices.ContainsFunc(group.Labels[corev1.LabelOSStable], func(system string) bool { return system != "linux" })
}

// IsControlPlane reports whether the node has a control-plane role label, in any spelling.
func IsControlPlane(node *corev1.Node) bool {
	role := node.Labels["kubernetes.io/role"]
	return role == "master" || role == "control-plane" || slices.ContainsFunc(roleLabels, func(key string) bool {
		value, ok := node.Labels[key]
		return ok && value != "false"
	})
}

// IsTemporary reports whether a taint marks a passing state, such as a cordon, a start-up or a
// scale-down. Such a taint says nothing about whether a workload is written correctly.
func IsTemporary(taint corev1.Taint) bool {
	switch taint.Key {
	case "node.kubernetes.io/os": // GKE's Windows taint shares the prefix of the temporary ones.
		return false
	case "ToBeDeletedByClusterAutoscaler", "DeletionCandidateOfClusterAutoscaler",
		"karpenter.sh/disrupted", "karpenter.sh/unregistered":
		return true
	}
	return strings.HasPrefix(taint.Key, "node.kubernetes.io/") ||
		strings.HasPrefix(taint.Key, "node.cloudprovider.kubernetes.io/") ||
		strings.HasPrefix(taint.Key, "readiness.k8s.io/") ||
		strings.Contains(taint.Key, "-taint.cluster-autoscaler.kubernetes.io/") ||
		strings.HasSuffix(taint.Key, "/agent-not-ready")
}
