package uninstall

import (
	"context"
	"fmt"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-dev/berth/pkg/install/retry"
	"github.com/berth-dev/berth/pkg/rules"
)

// Leftovers are objects of the chart that Helm can lose track of. An upgrade compares with the last
// revision that succeeded, so it misses what a failed one added. An uninstall reads the last revision
// even if that failed, so it misses what that left out. And a hook's objects stay if one is refused.
//
// An object must have both the chart's label and one of its names. The name alone could be another
// program's, and the label alone is on a user's copy.
type Leftovers struct {
	resources, names []string
}

var chartLabel = client.MatchingLabels{"berth.dev/from-chart": "true"}

const lastHook = "berth-withdraw"

// Policies covers the webhooks and policies of every engine and mode, those that fix first.
func Policies() Leftovers {
	names := []string{
		"berth", "berth-audit", "berth-deny", "berth-fix", "berth-probe", "berth-warn", "berthprobe", "berthrule",
		"berth-fargate-taint-daemonset", "berth-fargate-taint-daemonset-terms", "berth-fargate-taint-pod", "berth-fargate-taint-pod-terms",
		"berth-linux-selector-daemonset", "berth-linux-selector-pod",
	}
	for _, rule := range rules.All() {
		names = append(names, "berth-"+rule.Name)
	}
	return Leftovers{names: names, resources: []string{
		"mutatingwebhookconfigurations.admissionregistration.k8s.io",
		"mutatingadmissionpolicybindings.admissionregistration.k8s.io",
		"mutatingadmissionpolicies.admissionregistration.k8s.io",
		"mutatingpolicies.policies.kyverno.io",
		"assign.mutations.gatekeeper.sh",
		"modifyset.mutations.gatekeeper.sh",
		"validatingadmissionpolicybindings.admissionregistration.k8s.io",
		"validatingadmissionpolicies.admissionregistration.k8s.io",
		"validatingpolicies.policies.kyverno.io",
		"constrainttemplates.templates.gatekeeper.sh",
	}}
}

// Everything adds what else runs or grants something. It leaves out Secrets and ConfigMaps, which
// it would take the right to read them all to find.
func Everything() Leftovers {
	all := Policies()
	all.names = append(all.names, "berth-activate", "berth-crd", "berth-doctor", "berth-stop", lastHook,
		"berth-kyverno", "berth-syncer", "berth-syncer-addons", "berth-syncer-events")
	all.resources = append(all.resources,
		"globalcontextentries.kyverno.io", "syncsets.syncset.gatekeeper.sh",
		"prometheusrules.monitoring.coreos.com", "servicemonitors.monitoring.coreos.com",
		"cronjobs.batch", "jobs.batch", "pods",
		"clusterrolebindings.rbac.authorization.k8s.io", "rolebindings.rbac.authorization.k8s.io",
		"clusterroles.rbac.authorization.k8s.io", "roles.rbac.authorization.k8s.io", "serviceaccounts")
	return all
}

// Rights returns the RBAC rules that a hook needs to delete them.
func (l Leftovers) Rights() []rbacv1.PolicyRule {
	groups, resources := sets.New[string](), sets.New[string]()
	for _, name := range l.resources {
		resource := schema.ParseGroupResource(name)
		groups.Insert(resource.Group)
		resources.Insert(resource.Resource)
	}
	return []rbacv1.PolicyRule{
		{APIGroups: sets.List(groups), Resources: sets.List(resources), Verbs: []string{"list"}},
		{APIGroups: sets.List(groups), Resources: sets.List(resources), Verbs: []string{"delete"}, ResourceNames: l.names},
	}
}

// Prune deletes the chart's policies and webhooks, except the given ones.
func (u *Uninstaller) Prune(ctx context.Context, wanted []client.Object) error {
	return retry.Until(ctx, u.progress, func(ctx context.Context) error {
		return u.sweep(ctx, Policies(), func(kind, name string) bool {
			return slices.ContainsFunc(wanted, func(policy client.Object) bool {
				return policy.GetName() == name && policy.GetObjectKind().GroupVersionKind().Kind == kind
			})
		})
	})
}

func (u *Uninstaller) deleteLeftovers(ctx context.Context) error {
	return u.sweep(ctx, Everything(), func(_, name string) bool { return u.AsHook && name == lastHook })
}

func (u *Uninstaller) sweep(ctx context.Context, leftovers Leftovers, keep func(kind, name string) bool) error {
	for _, resource := range leftovers.resources {
		var list metav1.PartialObjectMetadataList
		kind, err := u.client.RESTMapper().KindFor(schema.ParseGroupResource(resource).WithVersion(""))
		if err == nil {
			list.SetGroupVersionKind(kind)
			err = u.client.List(ctx, &list, chartLabel)
		}
		if !gone(err) {
			return fmt.Errorf("finding what Helm has left: %w", err)
		}
		for _, found := range list.Items {
			if !slices.Contains(leftovers.names, found.Name) || keep(kind.Kind, found.Name) || found.DeletionTimestamp != nil {
				continue
			}
			found.SetGroupVersionKind(kind)
			if err := u.delete(ctx, &found); err != nil {
				return err
			}
			u.progress("deleted %s %s", kind.Kind, found.Name)
		}
	}
	return nil
}
