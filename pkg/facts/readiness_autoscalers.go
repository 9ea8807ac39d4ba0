package facts

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-dev/berth/pkg/addons"
	"github.com/berth-dev/berth/pkg/api/v1alpha1"
)

// autoscalers joins what the add-ons show with what the nodes' labels show.
type autoscalers struct {
	addons.Addons
	autoMode, karpenter, tagged bool
}

func findAutoscalers(in ReadinessInput) autoscalers {
	found := autoscalers{Addons: in.Addons, karpenter: in.Addons.Karpenter != "", tagged: in.Settings.Attachments.ClusterAutoscalerTagged}
	for i := range in.Addons.NodePools {
		if in.Addons.NodePools[i].IsAutoMode() {
			found.autoMode = true
		} else {
			found.karpenter = true
		}
	}
	for _, node := range in.Nodes {
		switch {
		case KindOf(node) != v1alpha1.NodeKindOrdinary: // A Fargate node's labels can come from its pod.
		case IsAutoMode(node):
			found.autoMode = true
		case node.Labels[addons.NodePoolLabel] != "", node.Labels["karpenter.sh/provisioner-name"] != "":
			found.karpenter = true
		}
	}
	return found
}

// declares reports whether Karpenter knows of nodes with the resource, though none may be running.
func (a autoscalers) declares(resource corev1.ResourceName) bool {
	return len(a.overlays(resource, metav1.ConditionTrue)) > 0
}

func (a autoscalers) overlays(resource corev1.ResourceName, ready metav1.ConditionStatus) []*addons.NodeOverlay {
	var found []*addons.NodeOverlay
	for i := range a.Overlays {
		if overlay := &a.Overlays[i]; overlay.Declares(resource) && overlay.Ready() == ready {
			found = append(found, overlay)
		}
	}
	return found
}

// obstacle says which autoscaler a request for the resource would blind, if any.
func (a autoscalers) obstacle(resource corev1.ResourceName) verdict {
	if a.autoMode {
		return verdict{ReasonAutoMode, fmt.Sprintf(
			"EKS Auto Mode launches no node for a pod that requests %s, and cannot be taught to; leave the request out, and rely on the scheduler's CSINode limit", resource)}
	}
	if a.Unreadable != "" {
		return verdict{ReasonAutoscalersUnknown, "cannot tell whether a request would stop an autoscaler: " + a.Unreadable + "; check the RBAC rules and the API server"}
	}
	return cmp.Or(a.karpenterObstacle(resource), a.clusterAutoscalerObstacle(resource))
}

func (a autoscalers) karpenterObstacle(resource corev1.ResourceName) verdict {
	if !a.karpenter {
		return verdict{}
	}
	notReady := func(format string, args ...any) verdict {
		return verdict{ReasonKarpenterNotReady, fmt.Sprintf("Karpenter would launch no node for a pod that requests %s: ", resource) + fmt.Sprintf(format, args...)}
	}
	ready, rejected := a.overlays(resource, metav1.ConditionTrue), a.overlays(resource, metav1.ConditionFalse)
	switch {
	case a.OverlaysDisabled:
		return notReady("its NodeOverlay feature gate is off; turn it on, and apply the output of `berth export karpenter`")
	case len(rejected) > 0:
		return notReady("it rejected NodeOverlay %s; remove the conflict or fault that the overlay's status names", rejected[0].Metadata.Name)
	case len(ready) == 0:
		return notReady("no Ready NodeOverlay declares it; turn on Karpenter's NodeOverlay feature gate, and apply the output of `berth export karpenter`")
	}
	for i := range a.NodePools {
		pool := &a.NodePools[i]
		covered := slices.ContainsFunc(ready, func(overlay *addons.NodeOverlay) bool { return overlay.MayApplyTo(pool) })
		if !covered && pool.Spec.Replicas == nil {
			return notReady("no Ready NodeOverlay declares it for NodePool %s; add the pool's types to attachments.instanceTypes, and apply the output of `berth export karpenter`", pool.Metadata.Name)
		}
	}
	return verdict{}
}

func (a autoscalers) clusterAutoscalerObstacle(resource corev1.ResourceName) verdict {
	if a.ClusterAutoscaler == "" || a.tagged {
		return verdict{}
	}
	return verdict{ReasonClusterAutoscalerUnconfirmed, fmt.Sprintf(
		"Cluster Autoscaler (%s) cannot scale a group from zero for a pod that requests %s; tag the groups as `berth export autoscaler-tags` prints, restart it, then set attachments.clusterAutoscalerTagged",
		a.ClusterAutoscaler, resource)}
}
