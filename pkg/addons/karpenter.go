package addons

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// NodePoolLabel names the Karpenter NodePool that launched a node.
const NodePoolLabel = "karpenter.sh/nodepool"

const (
	featureGates        = "FEATURE_GATES"
	featureGatesFlag    = "feature-gates"
	instanceFamilyLabel = "karpenter.k8s.aws/instance-family"
)

// Metadata is the part of an object's metadata that is read or exported.
type Metadata struct {
	Name       string            `json:"name,omitempty"`
	Generation int64             `json:"generation,omitempty"`
	Labels     map[string]string `json:"labels,omitempty"`
}

// NodePool is the part of Karpenter's kind that says which nodes it may launch. These types are
// restated because importing Karpenter would tie Berth to its dependencies.
type NodePool struct {
	Metadata Metadata `json:"metadata"`
	Spec     struct {
		// Replicas is set on a static pool, which does not launch nodes for pods.
		Replicas *int64 `json:"replicas,omitempty"`
		Template struct {
			Metadata Metadata `json:"metadata"`
			Spec     struct {
				NodeClassRef struct {
					Group string `json:"group,omitempty"`
				} `json:"nodeClassRef"`
				Requirements []corev1.NodeSelectorRequirement `json:"requirements,omitempty"`
			} `json:"spec"`
		} `json:"template"`
	} `json:"spec"`
}

// IsAutoMode reports whether EKS Auto Mode, and not the cluster's own Karpenter, serves the pool.
func (p *NodePool) IsAutoMode() bool {
	return p.Spec.Template.Spec.NodeClassRef.Group == "eks.amazonaws.com"
}

// NodeOverlay tells Karpenter about extended resources on the instance types that it matches.
type NodeOverlay struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        Metadata          `json:"metadata"`
	Spec            NodeOverlaySpec   `json:"spec"`
	Status          NodeOverlayStatus `json:"status,omitzero"`
}

// NodeOverlaySpec is an overlay without its prices.
type NodeOverlaySpec struct {
	Weight       int32                            `json:"weight,omitempty"`
	Requirements []corev1.NodeSelectorRequirement `json:"requirements"`
	Capacity     corev1.ResourceList              `json:"capacity,omitempty"`
}

// NodeOverlayStatus is Karpenter's verdict. It stays empty while the feature gate is off.
type NodeOverlayStatus struct {
	Conditions []Condition `json:"conditions,omitempty"`
}

// Condition is a condition without its message and time.
type Condition struct {
	Type               string                 `json:"type"`
	Status             metav1.ConditionStatus `json:"status"`
	ObservedGeneration int64                  `json:"observedGeneration,omitempty"`
}

// Declares reports whether the overlay gives nodes some of the resource.
func (o *NodeOverlay) Declares(resource corev1.ResourceName) bool {
	quantity := o.Spec.Capacity[resource]
	return quantity.Sign() > 0
}

// Ready is unknown until Karpenter has judged the overlay as it is now.
func (o *NodeOverlay) Ready() metav1.ConditionStatus {
	for _, condition := range o.Status.Conditions {
		stale := condition.ObservedGeneration != 0 && condition.ObservedGeneration < o.Metadata.Generation
		if condition.Type == "Ready" && !stale {
			return condition.Status
		}
	}
	return metav1.ConditionUnknown
}

// MayApplyTo is false if the pool's own labels and requirements rule the overlay out. What only
// the cloud's catalogue knows, such as a type's architecture, rules nothing out.
func (o *NodeOverlay) MayApplyTo(pool *NodePool) bool {
	requirements := slices.Concat(o.Spec.Requirements, pool.Spec.Template.Spec.Requirements)
	requirements = append(requirements, In(NodePoolLabel, pool.Metadata.Name))
	for key, value := range pool.Spec.Template.Metadata.Labels {
		requirements = append(requirements, In(key, value))
	}

	permits := func(key, value string) bool {
		return !slices.ContainsFunc(requirements, func(r corev1.NodeSelectorRequirement) bool {
			return r.Key == key && excludes(r, value)
		})
	}
	for _, r := range requirements {
		satisfiable := r.Operator != corev1.NodeSelectorOpIn || slices.ContainsFunc(r.Values, func(value string) bool {
			family, _, _ := strings.Cut(value, ".")
			return permits(r.Key, value) && (r.Key != corev1.LabelInstanceTypeStable || permits(instanceFamilyLabel, family))
		})
		if !satisfiable {
			return false
		}
	}
	return true
}

// In requires a label to have one of the values.
func In(key string, values ...string) corev1.NodeSelectorRequirement {
	return corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: values}
}

func excludes(r corev1.NodeSelectorRequirement, value string) bool {
	switch r.Operator {
	case corev1.NodeSelectorOpIn:
		return !slices.Contains(r.Values, value)
	case corev1.NodeSelectorOpNotIn:
		return slices.Contains(r.Values, value)
	default:
		return r.Operator == corev1.NodeSelectorOpDoesNotExist
	}
}

func isKarpenterImage(image string) bool {
	repository, _ := splitImage(image)
	return strings.HasSuffix(repository, "karpenter/controller")
}

// runsWithoutOverlays matters because an overlay stays Ready after the gate is turned off again.
func runsWithoutOverlays(deployment *templateOwner) bool {
	if replicas := deployment.Spec.Replicas; replicas != nil && *replicas == 0 {
		return false
	}
	// Unless one has the name or image of its chart, any container may be Karpenter's.
	containers := deployment.Spec.Template.Spec.Containers
	if i := slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == "controller" || isKarpenterImage(c.Image) }); i >= 0 {
		containers = containers[i : i+1]
	}
	return !slices.ContainsFunc(containers, mayApplyOverlays)
}

// mayApplyOverlays follows Karpenter: the gate is off by default, and the flag replaces the variable.
func mayApplyOverlays(container corev1.Container) bool {
	env := environment{&container}
	gates, flagged := flagValue(&container, featureGatesFlag)
	if !flagged {
		variable, _ := env.lookup(featureGates)
		gates = variable.Value
	}
	if !flagged && env.hides(featureGates) || strings.Contains(gates, "$(") {
		return true
	}
	on := false
	for gate := range strings.SplitSeq(gates, ",") {
		if name, value, _ := strings.Cut(gate, "="); strings.TrimSpace(name) == "NodeOverlay" {
			on, _ = strconv.ParseBool(strings.TrimSpace(value))
		}
	}
	return on
}
