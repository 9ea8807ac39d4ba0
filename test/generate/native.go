package main

import (
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-dev/berth/pkg/api/v1alpha1"
	"github.com/berth-dev/berth/pkg/rules/source"
)

// Kubernetes 1.33 plans an expression anew for each request, from a map that it also writes when it
// compiles a policy with variables. It would crash, so it is made to refuse these policies: it does
// not yet accept the semver library. Nothing evaluates this variable.
var versionGuard = admissionv1.Variable{
	Name:       "needsKubernetes134",
	Expression: "isSemver('1.34.0') // Berth's native policies need Kubernetes 1.34 or later.",
}

func native(out files) error {
	rules, err := load("native")
	if err != nil {
		return err
	}
	kind := func(name string) metav1.TypeMeta {
		return metav1.TypeMeta{APIVersion: admissionv1.SchemeGroupVersion.String(), Kind: name}
	}
	paramKind := &admissionv1.ParamKind{APIVersion: v1alpha1.GroupVersion.String(), Kind: "ClusterGuardrails"}
	paramRef := &admissionv1.ParamRef{Name: v1alpha1.Name, ParameterNotFoundAction: new(admissionv1.AllowAction)}

	dirs := []string{nativeDir, chartDir + "/native"}
	for _, a := range []action{auditing, warning, denying} {
		// Each fault is a warning of its own, but a denial and the audit log show only the first validation that fails.
		groups := [][]source.Rule{rules}
		if a == warning {
			groups = slices.Collect(slices.Chunk(rules, 1))
		}
		policy := admissionv1.ValidatingAdmissionPolicy{
			TypeMeta: kind("ValidatingAdmissionPolicy"), ObjectMeta: described(a.name, a.summary), Spec: sharedValidation(a, groups...),
		}
		policy.Spec.ParamKind = paramKind
		forAPIServer(policy.Spec.MatchConstraints)
		policy.Spec.Variables = append(policy.Spec.Variables, versionGuard)
		out.add(a.name, policy, dirs...)
		out.add(a.name+"-binding", admissionv1.ValidatingAdmissionPolicyBinding{
			TypeMeta: kind("ValidatingAdmissionPolicyBinding"), ObjectMeta: meta(a.name),
			Spec: admissionv1.ValidatingAdmissionPolicyBindingSpec{
				PolicyName: policy.Name, ParamRef: paramRef, ValidationActions: []admissionv1.ValidationAction{a.action},
			},
		}, dirs...)
	}

	// The API server evaluates variables afresh for each mutation, so fixes can share them.
	fixes := mutation(those(rules, fixesNatively), "nativeMutation", source.Variables.CopyOwn)
	fixes.ParamKind = paramKind
	forAPIServer(fixes.MatchConstraints)
	// These have a folder of their own, since only Kubernetes 1.36 and later serve them by default.
	dirs[0] += "/mutating"
	out.add("fix", admissionv1.MutatingAdmissionPolicy{
		TypeMeta: kind("MutatingAdmissionPolicy"), ObjectMeta: described("fix", fixSummary), Spec: fixes,
	}, dirs...)
	out.add("fix-binding", admissionv1.MutatingAdmissionPolicyBinding{
		TypeMeta: kind("MutatingAdmissionPolicyBinding"), ObjectMeta: meta("fix"),
		Spec: admissionv1.MutatingAdmissionPolicyBindingSpec{PolicyName: meta("fix").Name, ParamRef: paramRef},
	}, dirs...)
	return nil
}

func forAPIServer(match *admissionv1.MatchResources) {
	// The whole is one field to a server-side apply, which would take its defaults for a change.
	match.MatchPolicy = new(admissionv1.Equivalent)
	match.NamespaceSelector, match.ObjectSelector = &metav1.LabelSelector{}, &metav1.LabelSelector{}
	for i := range match.ResourceRules {
		match.ResourceRules[i].Scope = new(admissionv1.AllScopes)
		// Only v1 exists. Given a version, the controller manager checks types by compiling every
		// variable again for each expression and kind, and Helm waits for that.
		match.ResourceRules[i].APIVersions = []string{"*"}
	}
}

func fixesNatively(rule source.Rule) bool {
	return hasFix(rule) && rule.Variables["fixesNatively"].Expression != "false"
}
