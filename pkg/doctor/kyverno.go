package doctor

import (
	"bytes"
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/pkg/api/v1alpha1"
)

var kyverno = engine{
	name: "kyverno", title: "Kyverno",
	group:  "kyverno.io",
	needs:  []string{"policies.kyverno.io/v1", "kyverno.io/v2"},
	oldest: "Kyverno 1.19",
	tooOld: oldKyverno,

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

// oldKyverno looks for a field of 1.19 in the OpenAPI documents, which unlike the CRDs anyone may read.
func oldKyverno(c connection) (string, error) {
	paths, err := c.discovery.OpenAPIV3().Paths()
	document, published := paths["apis/policies.kyverno.io/v1"]
	if !published {
		return "", err
	}
	text, err := document.Schema(runtime.ContentTypeJSON)
	if err != nil || bytes.Contains(text, []byte(`"targetMatchConditions"`)) {
		return "", err
	}
	return "MutatingPolicy has no field targetMatchConditions", nil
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
