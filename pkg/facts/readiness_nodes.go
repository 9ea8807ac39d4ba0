package facts

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/berth-dev/berth/pkg/api/v1alpha1"
)

var ec2TypeName = regexp.MustCompile(`^[a-z][-a-z0-9]*\.[-a-z0-9]+$`)

const hyperPodPrefix = "ml."

// InstanceType returns the node's instance type, without the prefix that SageMaker HyperPod adds.
func InstanceType(node *corev1.Node) string {
	return strings.TrimPrefix(instanceTypeLabel(node), hyperPodPrefix)
}

// IsHyperPod reports whether SageMaker HyperPod launched the node.
func IsHyperPod(node *corev1.Node) bool {
	return strings.HasPrefix(instanceTypeLabel(node), hyperPodPrefix)
}

func instanceTypeLabel(node *corev1.Node) string {
	return cmp.Or(node.Labels[corev1.LabelInstanceTypeStable], node.Labels[corev1.LabelInstanceType])
}

// IsAutoMode reports whether EKS Auto Mode manages the node.
func IsAutoMode(node *corev1.Node) bool {
	return node.Labels[ComputeTypeLabel] == "auto"
}

// CanAttach reports whether a node can attach the driver's volumes, and so should advertise its
// resource. An EC2 node counts before its driver has registered. csiNode may be nil.
func CanAttach(node *corev1.Node, csiNode *storagev1.CSINode, driver v1alpha1.Driver) bool {
	if KindOf(node) != v1alpha1.NodeKindOrdinary {
		return false
	}
	return Registration(csiNode, driver) != nil || driver.Name == v1alpha1.EBSDriver && isEC2(node)
}

// Registration returns the driver's entry in a CSINode, or nil.
func Registration(csiNode *storagev1.CSINode, driver v1alpha1.Driver) *storagev1.CSINodeDriver {
	if csiNode == nil {
		return nil
	}
	for i, entry := range csiNode.Spec.Drivers {
		if entry.Name == driver.Name || slices.Contains(driver.Aliases, entry.Name) {
			return &csiNode.Spec.Drivers[i]
		}
	}
	return nil
}

// ReportedCount returns the limit that the driver gives the scheduler, or nil. In CSI, zero means none.
func ReportedCount(csiNode *storagev1.CSINode, driver v1alpha1.Driver) *int64 {
	entry := Registration(csiNode, driver)
	if entry == nil || entry.Allocatable == nil || entry.Allocatable.Count == nil || *entry.Allocatable.Count <= 0 {
		return nil
	}
	return new(int64(*entry.Allocatable.Count))
}

func byNode(csiNodes []*storagev1.CSINode) map[string]*storagev1.CSINode {
	index := make(map[string]*storagev1.CSINode, len(csiNodes))
	for _, csiNode := range csiNodes {
		index[csiNode.Name] = csiNode
	}
	return index
}

// isEC2 trusts the provider ID over the type: OpenStack has flavors named m1.large too.
func isEC2(node *corev1.Node) bool {
	if id := node.Spec.ProviderID; id != "" {
		return strings.HasPrefix(id, "aws:")
	}
	return IsAutoMode(node) || ec2TypeName.MatchString(InstanceType(node))
}

// advertises takes a zero for the kubelet's doing, unless zero is the node's capacity.
func advertises(node *corev1.Node, driver v1alpha1.Driver) bool {
	quantity, present := node.Status.Allocatable[corev1.ResourceName(driver.Resource)]
	return quantity.Sign() > 0 || present && node.Annotations[v1alpha1.CapacityAnnotationPrefix+driver.Name] == "0"
}
