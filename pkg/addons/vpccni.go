package addons

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// VPCCNIName is the name of the VPC CNI's DaemonSet, in kube-system, and of its main container.
const VPCCNIName = "aws-node"

const (
	maxENI           = "MAX_ENI"
	prefixDelegation = "ENABLE_PREFIX_DELEGATION"
	customNetworking = "AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG"
	podENI           = "ENABLE_POD_ENI"
	multiNIC         = "ENABLE_MULTI_NIC"
	subnetDiscovery  = "ENABLE_SUBNET_DISCOVERY"
	warmIPTarget     = "WARM_IP_TARGET"
	minimumIPTarget  = "MINIMUM_IP_TARGET"
)

var cniVariables = []string{maxENI, prefixDelegation, customNetworking, podENI, multiNIC, subnetDiscovery, warmIPTarget, minimumIPTarget}

var (
	// Earlier versions go on attaching interfaces after a node has addresses for all its pods.
	firstBoundedCNI     = version.MustParseGeneric("1.17.1")
	firstDiscoveringCNI = version.MustParseGeneric("1.18.0")
)

// VPCCNI holds the settings that decide how many interfaces the VPC CNI attaches.
type VPCCNI struct {
	// Unbounded is set if the version is too old, or if it or a setting cannot be seen. A guess could
	// promise slots that an interface takes later.
	Unbounded bool
	// MaxENI is zero if there is no such limit.
	MaxENI           int64
	PrefixDelegation bool
	CustomNetworking bool
	Trunk            bool
	// MultiNIC is set if the CNI may use every network card.
	MultiNIC bool
	// Spills is set if the CNI takes addresses a few at a time, and moves to another subnet when one
	// runs dry. It then leaves interfaces part-filled in each.
	Spills bool

	placement nodeaffinity.RequiredNodeAffinity
}

// ReadVPCCNI reads the pod template of aws-node. It returns nil if that runs no VPC CNI.
func ReadVPCCNI(spec *corev1.PodSpec) *VPCCNI {
	i := slices.IndexFunc(spec.Containers, func(c corev1.Container) bool { return c.Name == VPCCNIName })
	if i < 0 {
		return nil
	}
	env := environment{&spec.Containers[i]}
	_, tag := splitImage(env.Image)
	running, err := version.ParseGeneric(tag)
	cni := &VPCCNI{
		MultiNIC:  env.enabled(multiNIC, false) || env.hides(multiNIC),
		Unbounded: err != nil || running.LessThan(firstBoundedCNI) || slices.ContainsFunc(cniVariables, env.hides),
		placement: nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: *spec}),
	}
	if cni.Unbounded {
		return cni
	}
	cni.MaxENI = env.count(maxENI)
	cni.PrefixDelegation = env.enabled(prefixDelegation, false)
	cni.CustomNetworking = env.enabled(customNetworking, false)
	cni.Trunk = env.enabled(podENI, false)
	piecemeal := cni.PrefixDelegation || env.count(warmIPTarget) > 0 || env.count(minimumIPTarget) > 0
	cni.Spills = piecemeal && running.AtLeast(firstDiscoveringCNI) && env.enabled(subnetDiscovery, true) && !cni.CustomNetworking
	return cni
}

// RunsOn is false for nodes that the DaemonSet keeps off, as it does where another CNI took over.
func (c *VPCCNI) RunsOn(node *corev1.Node) bool {
	matches, err := c.placement.Match(node)
	return err == nil && matches
}
