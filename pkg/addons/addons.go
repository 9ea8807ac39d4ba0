// Package addons finds the cluster add-ons that bear on volume attachments: the VPC CNI, which
// takes slots for network interfaces, and the autoscalers, which a request for slots can blind.
package addons

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/pkg/workload"
)

const karpenterGroup = "karpenter.sh"

// Cluster Autoscaler writes this ConfigMap wherever it runs, a provider's control plane included.
const autoscalerStatus = "cluster-autoscaler-status"

// Kinds lists the kinds that Detect reads.
var Kinds = []string{"ConfigMap", "DaemonSet", "Deployment", "NodeOverlay", "NodePool"}

// Addons is what a cluster's objects show. The zero value is a cluster with none.
type Addons struct {
	// VPCCNI is nil unless the cluster runs the VPC CNI.
	VPCCNI *VPCCNI
	// Karpenter and ClusterAutoscaler name an object that shows the program to be there.
	Karpenter, ClusterAutoscaler string
	// OverlaysDisabled is set when Karpenter runs with its NodeOverlay feature gate off.
	OverlaysDisabled bool
	NodePools        []NodePool
	Overlays         []NodeOverlay
	// Unreadable says why the cluster could not be searched, if it could not.
	Unreadable string

	evidence []workload.Object
}

// Detect picks the add-ons out of any objects.
func Detect(objects []workload.Object) (Addons, error) {
	var found Addons
	for _, object := range objects {
		u := &unstructured.Unstructured{Object: object}
		if err := found.add(u); err != nil {
			err = fmt.Errorf("reading %s %s: %w", u.GetKind(), u.GetName(), err)
			return Addons{Unreadable: err.Error()}, err
		}
	}
	return found, nil
}

// Objects returns the objects that showed an add-on, cut down to the fields that Detect reads.
// They hold no registry, account or address, so they can be saved.
func (a Addons) Objects() []workload.Object {
	return slices.Clone(a.evidence)
}

func (a *Addons) add(u *unstructured.Unstructured) error {
	switch u.GroupVersionKind().GroupKind() {
	case schema.GroupKind{Group: karpenterGroup, Kind: "NodePool"}:
		var pool NodePool
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, &pool); err != nil {
			return err
		}
		a.NodePools = append(a.NodePools, pool)
		return a.keep(u, &pool)

	case schema.GroupKind{Group: karpenterGroup, Kind: "NodeOverlay"}:
		var overlay NodeOverlay
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, &overlay); err != nil {
			return err
		}
		a.Overlays = append(a.Overlays, overlay)
		return a.keep(u, &overlay)

	case schema.GroupKind{Kind: "ConfigMap"}:
		if u.GetName() == autoscalerStatus {
			a.ClusterAutoscaler = describe(u)
			return a.keep(u, &struct{}{})
		}

	case schema.GroupKind{Group: appsv1.GroupName, Kind: "DaemonSet"}:
		if u.GetName() == VPCCNIName {
			return a.addVPCCNI(u)
		}

	case schema.GroupKind{Group: appsv1.GroupName, Kind: "Deployment"}:
		return a.addAutoscaler(u)
	}
	return nil
}

func (a *Addons) addVPCCNI(u *unstructured.Unstructured) error {
	var owner templateOwner
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, &owner); err != nil {
		return err
	}
	a.VPCCNI = ReadVPCCNI(&owner.Spec.Template.Spec)
	return a.keep(u, owner.redact(cniVariables...))
}

func (a *Addons) addAutoscaler(u *unstructured.Unstructured) error {
	// Images are read untyped first: other Deployments in a file may not decode, and need not.
	isKarpenter, isAutoscaler := u.GetName() == "karpenter", u.GetName() == "cluster-autoscaler"
	field, _, _ := unstructured.NestedFieldNoCopy(u.Object, "spec", "template", "spec", "containers")
	containers, _ := field.([]any)
	for _, item := range containers {
		container, _ := item.(map[string]any)
		image, _ := container["image"].(string)
		repository, _ := splitImage(image)
		isKarpenter = isKarpenter || isKarpenterImage(image)
		isAutoscaler = isAutoscaler || strings.HasSuffix("/"+repository, "/cluster-autoscaler")
	}
	if !isKarpenter && !isAutoscaler {
		return nil
	}

	var owner templateOwner
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, &owner); err != nil {
		return err
	}
	if isKarpenter {
		a.Karpenter = describe(u)
		a.OverlaysDisabled = a.OverlaysDisabled || runsWithoutOverlays(&owner)
	} else {
		a.ClusterAutoscaler = describe(u)
	}
	return a.keep(u, owner.redact(featureGates))
}

// keep records the fields that were read, under the object's own identity.
func (a *Addons) keep(u *unstructured.Unstructured, fields any) error {
	object, err := runtime.DefaultUnstructuredConverter.ToUnstructured(fields)
	if err != nil {
		return err
	}
	kept := unstructured.Unstructured{Object: object}
	kept.SetGroupVersionKind(u.GroupVersionKind())
	kept.SetNamespace(u.GetNamespace())
	kept.SetName(u.GetName())
	a.evidence = append(a.evidence, kept.Object)
	return nil
}

func describe(u *unstructured.Unstructured) string {
	return u.GetKind() + " " + strings.TrimPrefix(u.GetNamespace()+"/"+u.GetName(), "/")
}
