package addons

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/dynamic"

	"github.com/berth-dev/berth/pkg/workload"
)

// Where a source has a name, the list asks for it alone, so that RBAC can grant it alone.
var sources = []struct {
	resource        schema.GroupVersionResource
	namespace, name string
	labels          string
}{
	{resource: appsv1.SchemeGroupVersion.WithResource("daemonsets"), namespace: metav1.NamespaceSystem, name: VPCCNIName},
	{resource: appsv1.SchemeGroupVersion.WithResource("deployments"), namespace: metav1.NamespaceSystem},
	// Elsewhere, only the Deployments of the autoscalers' own charts are read.
	{resource: appsv1.SchemeGroupVersion.WithResource("deployments"), labels: "app.kubernetes.io/name in (karpenter, aws-cluster-autoscaler, cluster-autoscaler)"},
	{resource: corev1.SchemeGroupVersion.WithResource("configmaps"), name: autoscalerStatus},
	{resource: schema.GroupVersionResource{Group: karpenterGroup, Version: "v1", Resource: "nodepools"}},
	{resource: schema.GroupVersionResource{Group: karpenterGroup, Version: "v1alpha1", Resource: "nodeoverlays"}},
}

// Read is Detect for a live cluster. With an error, the result says that it is Unreadable.
func Read(ctx context.Context, client dynamic.Interface) (Addons, error) {
	var objects []workload.Object
	seen := sets.New[types.UID]()
	for _, source := range sources {
		// Any recent state will do, and the API server then answers from its cache.
		options := metav1.ListOptions{ResourceVersion: "0", LabelSelector: source.labels}
		if source.name != "" {
			options.FieldSelector = fields.OneTermEqualSelector(metav1.ObjectNameField, source.name).String()
		}
		list, err := client.Resource(source.resource).Namespace(source.namespace).List(ctx, options)
		switch {
		case apierrors.IsNotFound(err): // Karpenter's CRDs are not installed.
			continue
		case err != nil:
			err = fmt.Errorf("listing %s: %w", source.resource.GroupResource(), err)
			return Addons{Unreadable: err.Error()}, err
		}
		for _, item := range list.Items {
			if !seen.Has(item.GetUID()) {
				seen.Insert(item.GetUID())
				objects = append(objects, item.Object)
			}
		}
	}
	return Detect(objects)
}
