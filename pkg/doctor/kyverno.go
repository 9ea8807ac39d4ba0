package doctor

import (
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/pkg/api/v1alpha1"
)

var kyverno = engine{
	name: "kyverno", title: "Kyverno",
	group:  "kyverno.io",
	needs:  []string{"policies.kyverno.io/v1", "kyverno.io/v2"},
	field:  apiField{"policies.kyverno.io/v1", "targetMatchConditions"},
	oldest: "Kyverno 1.19",

	policies: kyvernoPolicies,
	accounts: "app.kubernetes.io/component in (admission-controller, reports-controller)",
	isOwn: func(account metav1.ObjectMeta) bool {
		return strings.Contains(account.Labels["app.kubernetes.io/part-of"], "kyverno")
	},
	rights: slices.Concat(
		may("get list watch", v1alpha1.GroupVersion.Group, v1alpha1.Resource),
		may("get", "", "persistentvolumeclaims", "persistentvolumes")),

	unsynced: ContextEntryDead,
	remedies: map[Cause]string{
		WebhookDead: "check Kyverno's admission controller pods, and that its resource filters and the " +
			"ValidatingWebhookConfiguration kyverno-resource-validating-webhook-cfg cover this namespace",
		ContextEntryDead: "Kyverno does not revive a GlobalContextEntry: run `kubectl delete globalcontextentry berth " +
			"--ignore-not-found` and `helm upgrade`, or restart Kyverno's controllers",
		KubeSystemSkipped: "in Kyverno's chart, add '[*/*,kube-system,*]' to config.resourceFiltersExclude, and set " +
			"config.webhooks.namespaceSelector.matchExpressions to []",
		ReplicaSetsSkipped: "in Kyverno's chart, add '[ReplicaSet,*,*]' to config.resourceFiltersExclude",
	},
}

var validatingPolicies = schema.GroupVersionResource{Group: "policies.kyverno.io", Version: "v1", Resource: "validatingpolicies"}

type validatingPolicy struct {
	metav1.ObjectMeta `json:"metadata"`

	Status struct {
		ConditionStatus struct {
			Conditions []metav1.Condition `json:"conditions"`
		} `json:"conditionStatus"`
	} `json:"status"`
}

func (p validatingPolicy) problem() string {
	conditions := p.Status.ConditionStatus.Conditions
	if len(conditions) == 0 {
		return "has not been seen by Kyverno"
	}
	for _, condition := range conditions {
		if condition.Status == metav1.ConditionFalse {
			return "is not ready: " + condition.Message
		}
	}
	return ""
}

func kyvernoPolicies(ctx context.Context, c connection) (map[string]string, error) {
	found, err := list[validatingPolicy](ctx, c, validatingPolicies, "")
	policies := map[string]string{}
	for _, p := range found {
		policies[p.Name] = p.problem()
	}
	return policies, err
}
