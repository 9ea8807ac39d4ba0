package doctor

import (
	"context"
	"fmt"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/version"
)

var native = engine{
	name: "native", title: "native admission",
	group:  admissionregistrationv1.GroupName,
	oldest: "Kubernetes 1.34.3",
	tooOld: oldAPIServer,

	policies: nativePolicies,

	unsynced: SettingsNotSynced,
	remedies: map[Cause]string{
		WebhookDead: "check that the ValidatingAdmissionPolicy admission plugin is on; the API server also takes " +
			"up to 30 seconds to notice a new CRD",
		SettingsNotSynced:  "the API server's cache of ClusterGuardrails has stalled: check its log",
		KubeSystemSkipped:  "run `helm upgrade` to restore the policies and their bindings",
		ReplicaSetsSkipped: "run `helm upgrade` to restore the policies and their bindings",
	},
}

// nativePolicies counts a policy as there only with its binding. Neither has a status that says more.
func nativePolicies(ctx context.Context, c connection) (map[string]string, error) {
	api := admissionregistrationv1.SchemeGroupVersion
	found, err := list[admissionregistrationv1.ValidatingAdmissionPolicy](ctx, c, api.WithResource("validatingadmissionpolicies"), "")
	if err != nil {
		return nil, err
	}
	bindings, err := list[admissionregistrationv1.ValidatingAdmissionPolicyBinding](ctx, c, api.WithResource("validatingadmissionpolicybindings"), "")
	policies := map[string]string{}
	for _, p := range found {
		policies[p.Name] = "has no binding"
	}
	for _, binding := range bindings {
		if _, ok := policies[binding.Spec.PolicyName]; ok {
			policies[binding.Spec.PolicyName] = ""
		}
	}
	return policies, err
}

func oldAPIServer(c connection) (string, error) {
	info, err := c.discovery.ServerVersion()
	if err != nil {
		return "", err
	}
	running, err := version.ParseGeneric(info.GitVersion)
	switch {
	case err != nil:
		return "", err
	case running.LessThan(version.MajorMinor(1, 34)):
		return fmt.Sprintf("Kubernetes %s can crash when one of its policies changes", running), nil
	case running.LessThan(version.MajorMinor(1, 34).WithPatch(3)):
		return fmt.Sprintf("Kubernetes %s can refuse a workload in a namespace that was only just made", running), nil
	}
	return "", nil
}
