package uninstall

import (
	"context"
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Jobs go first, so that none starts with rights that are half gone.
var hookKinds = []schema.GroupVersionKind{
	batchv1.SchemeGroupVersion.WithKind("Job"),
	corev1.SchemeGroupVersion.WithKind("Pod"),
	rbacv1.SchemeGroupVersion.WithKind("ClusterRoleBinding"),
	rbacv1.SchemeGroupVersion.WithKind("RoleBinding"),
	rbacv1.SchemeGroupVersion.WithKind("ClusterRole"),
	rbacv1.SchemeGroupVersion.WithKind("Role"),
	corev1.SchemeGroupVersion.WithKind("ServiceAccount"),
}

// deleteHooks removes the objects of the chart's hooks. Helm leaves them if one of a hook's objects
// is refused, or if it is interrupted.
func (u *Uninstaller) deleteHooks(ctx context.Context) error {
	names := []string{"berth-crd", "berth-activate", "berth-doctor", "berth-stop"}
	if !u.AsHook {
		names = append(names, "berth-withdraw")
	}
	for _, kind := range hookKinds {
		var list metav1.PartialObjectMetadataList
		list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		if err := u.client.List(ctx, &list, client.MatchingLabels{"app.kubernetes.io/name": "berth"}); err != nil {
			return fmt.Errorf("finding what hooks have left: %w", err)
		}
		for _, object := range list.Items {
			if !slices.Contains(names, object.Name) {
				continue
			}
			object.SetGroupVersionKind(kind)
			if err := u.delete(ctx, &object); err != nil {
				return err
			}
		}
	}
	return nil
}
