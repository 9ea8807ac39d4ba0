package uninstall

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-dev/berth/pkg/install/retry"
)

// Helm loses track of objects in three ways. An upgrade compares with the last revision that
// succeeded, so it misses what a failed one added. An uninstall reads the last revision even if that
// failed, so it misses what that left out. And a hook's objects stay if one of them is refused.

// The chart puts this label on all that it makes. The name alone could be another program's.
var fromChart = client.MatchingLabels{"berth.dev/from-chart": "true"}

var (
	// Those that fix come first.
	policyKinds = []string{
		"MutatingWebhookConfiguration.admissionregistration.k8s.io",
		"MutatingAdmissionPolicyBinding.admissionregistration.k8s.io",
		"MutatingAdmissionPolicy.admissionregistration.k8s.io",
		"MutatingPolicy.policies.kyverno.io",
		"Assign.mutations.gatekeeper.sh",
		"ModifySet.mutations.gatekeeper.sh",
		"ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io",
		"ValidatingAdmissionPolicy.admissionregistration.k8s.io",
		"ValidatingPolicy.policies.kyverno.io",
		"ConstraintTemplate.templates.gatekeeper.sh",
	}
	// These run something or grant something. To find Secrets and ConfigMaps would take the right to read them all.
	otherKinds = []string{
		"GlobalContextEntry.kyverno.io", "SyncSet.syncset.gatekeeper.sh",
		"PrometheusRule.monitoring.coreos.com", "ServiceMonitor.monitoring.coreos.com",
		"CronJob.batch", "Job.batch", "Pod",
		"ClusterRoleBinding.rbac.authorization.k8s.io", "RoleBinding.rbac.authorization.k8s.io",
		"ClusterRole.rbac.authorization.k8s.io", "Role.rbac.authorization.k8s.io", "ServiceAccount",
	}
)

// Prune deletes the chart's policies and webhooks, except the given ones.
func (u *Uninstaller) Prune(ctx context.Context, wanted []client.Object) error {
	return retry.Until(ctx, u.progress, func(ctx context.Context) error {
		return u.sweep(ctx, policyKinds, func(found *metav1.PartialObjectMetadata) bool {
			return slices.ContainsFunc(wanted, func(policy client.Object) bool {
				return policy.GetName() == found.Name && policy.GetObjectKind().GroupVersionKind().Kind == found.Kind
			})
		})
	})
}

func (u *Uninstaller) deleteLeftovers(ctx context.Context) error {
	return u.sweep(ctx, slices.Concat(policyKinds, otherKinds), func(found *metav1.PartialObjectMetadata) bool {
		return u.AsHook && found.Name == "berth-withdraw"
	})
}

func (u *Uninstaller) sweep(ctx context.Context, kinds []string, keep func(*metav1.PartialObjectMetadata) bool) error {
	for _, name := range kinds {
		mapping, err := u.client.RESTMapper().RESTMapping(schema.ParseGroupKind(name))
		var list metav1.PartialObjectMetadataList
		if err == nil {
			list.SetGroupVersionKind(mapping.GroupVersionKind)
			err = u.client.List(ctx, &list, fromChart)
		}
		if !gone(err) {
			return fmt.Errorf("finding what Helm has left: %w", err)
		}
		for _, found := range list.Items {
			found.SetGroupVersionKind(mapping.GroupVersionKind)
			if keep(&found) || found.DeletionTimestamp != nil {
				continue
			}
			if err := u.delete(ctx, &found); err != nil {
				return err
			}
			u.progress("deleted %s %s", found.Kind, found.Name)
		}
	}
	return nil
}
