package main

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-dev/berth/pkg/api/v1alpha1"
	"github.com/berth-dev/berth/pkg/rules/source"
)

// Kyverno's own types drop the empty list that turns autogen off, so these stand in for them. Its
// policies are the native ones with a few more fields.
type (
	object[Spec any] struct {
		metav1.TypeMeta
		metav1.ObjectMeta `json:"metadata"`

		Spec Spec `json:"spec"`
	}

	kyvernoValidation struct {
		kyvernoOptions
		admissionv1.ValidatingAdmissionPolicySpec
	}

	kyvernoMutation struct {
		kyvernoOptions
		admissionv1.MutatingAdmissionPolicySpec
	}

	kyvernoOptions struct {
		ValidationActions []admissionv1.ValidationAction `json:"validationActions,omitempty"`
		Evaluation        struct {
			Admission  toggle `json:"admission"`
			Background toggle `json:"background"`
		} `json:"evaluation"`
		WebhookConfiguration struct {
			TimeoutSeconds int `json:"timeoutSeconds"`
		} `json:"webhookConfiguration"`
		Autogen struct {
			PodControllers struct {
				Controllers []string `json:"controllers"`
			} `json:"podControllers"`
		} `json:"autogen"`
	}

	toggle struct {
		Enabled bool `json:"enabled"`
	}

	contextEntry struct {
		KubernetesResource metav1.GroupVersionResource `json:"kubernetesResource"`
	}
)

// timeoutSeconds is what a hung Kyverno costs a request, once for the fixes and once for the checks.
const timeoutSeconds = 3

func kyverno(out files) error {
	rules, err := load("kyverno")
	if err != nil {
		return err
	}
	fixers, err := load("kyverno", "kyverno-enforcing")
	if err != nil {
		return err
	}
	deniers, err := load("kyverno", "kyverno-enforcing", "kyverno-denying")
	if err != nil {
		return err
	}
	dirs := []string{kyvernoDir, chartDir + "/kyverno"}
	for _, rule := range rules {
		out.add(rule.Name, scanningPolicy(rule), dirs...)
	}
	out.add(warning.name, admissionPolicy(warning, rules), dirs...)
	out.add(denying.name, admissionPolicy(denying, deniers), dirs...)
	out.add("fix", object[kyvernoMutation]{
		metav1.TypeMeta{APIVersion: "policies.kyverno.io/v1", Kind: "MutatingPolicy"},
		unreported(described("fix", fixSummary)),
		// Kyverno evaluates a variable once. A shared one would show later fixes a stale object.
		kyvernoMutation{options(), mutation(those(fixers, hasFix), "mutation", source.Variables.Copy)},
	}, dirs...)
	for name, support := range map[string]any{"context": kyvernoContext(), "rbac": kyvernoRole()} {
		out.add(name, support, chartDir+"/kyverno")
		// kubectl reads JSON files and Kyverno's CLI does not. It would load no policy at all from a
		// folder that holds a ClusterRole, and then pass everything.
		out[kyvernoDir+"/"+name+".json"] = support
	}
	return nil
}

func kyvernoContext() object[contextEntry] {
	return object[contextEntry]{
		metav1.TypeMeta{APIVersion: "kyverno.io/v2", Kind: "GlobalContextEntry"},
		metav1.ObjectMeta{Name: "berth"},
		contextEntry{metav1.GroupVersionResource(v1alpha1.GroupVersion.WithResource("clusterguardrails"))},
	}
}

// scanningPolicy gives a rule its own results in PolicyReports. It runs in background scans only.
func scanningPolicy(rule source.Rule) object[kyvernoValidation] {
	policy := validatingPolicy(described(rule.Name, rule.Summary), auditing, validation(
		auditing.condition([]source.Rule{rule}), declare(rule.Variables, auditing.verdict, "message"),
		admissionv1.Validation{Expression: "!variables." + auditing.verdict, MessageExpression: "string(variables.message)"},
	))
	policy.Spec.Evaluation.Admission.Enabled, policy.Spec.Evaluation.Background.Enabled = false, true
	return policy
}

// admissionPolicy has one validation for all rules, since Kyverno stops at the first that fails.
func admissionPolicy(a action, rules []source.Rule) object[kyvernoValidation] {
	return validatingPolicy(unreported(described(a.name, a.summary)), a, sharedValidation(a, rules))
}

func validatingPolicy(meta metav1.ObjectMeta, a action, spec admissionv1.ValidatingAdmissionPolicySpec) object[kyvernoValidation] {
	policy := object[kyvernoValidation]{
		metav1.TypeMeta{APIVersion: "policies.kyverno.io/v1", Kind: "ValidatingPolicy"}, meta, kyvernoValidation{options(), spec},
	}
	policy.Spec.ValidationActions = []admissionv1.ValidationAction{a.action}
	return policy
}

func options() (options kyvernoOptions) {
	options.Evaluation.Admission.Enabled = true
	options.WebhookConfiguration.TimeoutSeconds = timeoutSeconds
	// Autogen would fix templates too, and one rollout would then make ReplicaSets without end.
	options.Autogen.PodControllers.Controllers = []string{}
	return options
}

// unreported keeps a policy out of PolicyReports, which would otherwise list a fault twice.
func unreported(meta metav1.ObjectMeta) metav1.ObjectMeta {
	meta.Labels = map[string]string{"reports.kyverno.io/disabled": "true"}
	return meta
}

// kyvernoRole adds to Kyverno's roles what the policies read.
func kyvernoRole() rbacv1.ClusterRole {
	role := rbacv1.ClusterRole{
		TypeMeta:   metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: "ClusterRole"},
		ObjectMeta: meta("kyverno"),
		Rules: []rbacv1.PolicyRule{
			{APIGroups: []string{v1alpha1.GroupVersion.Group}, Resources: []string{"clusterguardrails"}, Verbs: []string{"get", "list", "watch"}},
			{APIGroups: []string{""}, Resources: []string{"persistentvolumeclaims", "persistentvolumes"}, Verbs: []string{"get"}},
		},
	}
	role.Labels = map[string]string{
		"rbac.kyverno.io/aggregate-to-admission-controller": "true",
		"rbac.kyverno.io/aggregate-to-reports-controller":   "true",
	}
	return role
}
