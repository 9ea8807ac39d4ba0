package e2e

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	ginkgotypes "github.com/onsi/ginkgo/v2/types"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-dev/berth/pkg/api/v1alpha1"
	"github.com/berth-dev/berth/pkg/doctor"
	"github.com/berth-dev/berth/test/localcluster"
)

// diagnosis polls berth doctor. It also holds the exit code to the results.
func diagnosis(ctx context.Context, flags ...string) types.AsyncAssertion {
	return Eventually(ctx, func(g Gomega) []doctor.Result {
		output, _ := cluster.Berth(ctx, append([]string{"doctor", "--output=json"}, flags...)...)
		var report doctor.Report
		g.Expect(json.Unmarshal([]byte(output.Stdout), &report)).To(Succeed(), output.Stderr)
		Expect(output.ExitCode).To(Equal(map[bool]int{true: 0, false: 1}[report.Err() == nil]))
		return report.Checks
	}).WithPolling(time.Second)
}

func findNoFault() types.GomegaMatcher {
	return HaveEach(HaveField("Status", Not(Equal(doctor.Fail))))
}

// blame matches results whose first failure has the cause, and says the text.
func blame(cause doctor.Cause, text string) types.GomegaMatcher {
	return WithTransform(func(checks []doctor.Result) error { return (&doctor.Report{Checks: checks}).Err() },
		MatchError(And(ContainSubstring(": "+string(cause)+": "), ContainSubstring(text))))
}

func checkSays(check string, status doctor.Status, text string) types.GomegaMatcher {
	return ContainElement(And(HaveField("Check", check), HaveField("Status", status), HaveField("Detail", ContainSubstring(text))))
}

// takeAway deletes a cluster-scoped object until the spec ends.
func takeAway(ctx context.Context, apiVersion, kind, name string) {
	GinkgoHelper()
	object := &unstructured.Unstructured{Object: map[string]any{"apiVersion": apiVersion, "kind": kind}}
	Expect(cluster.Client.Get(ctx, client.ObjectKey{Name: name}, object)).To(Succeed())
	Expect(cluster.Client.Delete(ctx, object)).To(Succeed())
	DeferCleanup(func(ctx context.Context) {
		object.SetResourceVersion("")
		Eventually(ctx, func() error { return cluster.Client.Create(ctx, object.DeepCopy()) }).Should(Succeed())
	})
}

// filterInKyverno changes Kyverno's resource filters until the spec ends.
func filterInKyverno(ctx context.Context, change func(filters string) string) {
	GinkgoHelper()
	edit := func(ctx context.Context, change func(string) string) (before string) {
		var config corev1.ConfigMap
		Expect(cluster.Client.Get(ctx, client.ObjectKey{Namespace: engine.Namespace(), Name: "kyverno"}, &config)).To(Succeed())
		before = config.Data["resourceFilters"]
		config.Data["resourceFilters"] = change(before)
		Expect(cluster.Client.Update(ctx, &config)).To(Succeed())
		return before
	}
	before := edit(ctx, change)
	DeferCleanup(func(ctx context.Context) { edit(ctx, func(string) string { return before }) })
}

func killUntilTheEnd(component *localcluster.Component) {
	component.Kill()
	DeferCleanup(component.Restore)
}

var _ = Describe("berth doctor in audit mode", Ordered, func() {
	BeforeAll(func(ctx context.Context) { useShared(ctx, auditMode) })

	It("proves that the silent rules are running", func(ctx context.Context) {
		diagnosis(ctx).Should(And(findNoFault(), checkSays("admission", doctor.Pass, "answers"), checkSays("rule linux-selector", doctor.Pass, "audit: ")))
	})

	It("sees that a mode set behind Helm's back is not in force", func(ctx context.Context) {
		changeSettings(ctx, func(settings *v1alpha1.Settings) { settings.Mode = v1alpha1.ModeWarn })
		diagnosis(ctx).Should(And(checkSays("rule linux-selector", doctor.Fail, "gets no warning"), ContainElement(HaveField("Cause", doctor.WrongMode))))
	})
})

var _ = Describe("berth doctor in enforce mode", Ordered, ContinueOnFailure, withFixes, func() {
	BeforeAll(func(ctx context.Context) { useShared(ctx, fixingMode...) })
	BeforeEach(func() {
		DeferCleanup(func(ctx context.Context) {
			if CurrentSpecReport().State != ginkgotypes.SpecStateSkipped {
				diagnosis(ctx).Should(findNoFault(), "after the fault was undone")
			}
		})
	})

	It("sees canaries denied and fixed, and stores none", func(ctx context.Context) {
		diagnosis(ctx).Should(And(findNoFault(),
			checkSays("rule fargate-compat", doctor.Pass, "is denied"),
			checkSays("rule linux-selector", doctor.Pass, "its pod is fixed"),
			checkSays("rule attachments", doctor.Pass, "its pod is fixed"),
			checkSays("rbac", doctor.Pass, "the syncer"),
			checkSays("kube-system", doctor.Pass, "covers")))
		Expect(kubectl(ctx, "get", "pods,podtemplates,deployments,replicasets", "--all-namespaces")).NotTo(ContainSubstring("canary"))
	})

	It("passes as helm test, with every check made", func(ctx context.Context) {
		output := must(cluster.Helm(ctx, "test", localcluster.Release, "--namespace", localcluster.Namespace, "--logs"))
		Expect(output.Stdout).To(And(ContainSubstring("its pod is fixed"), Not(ContainSubstring("not checked:"))))
	})

	It("names an engine that is missing or too old", func(ctx context.Context) {
		onlyOn(localcluster.Native)
		diagnosis(ctx, "--engine=gatekeeper").Should(blame(doctor.EngineMissing, "Gatekeeper is not installed"))

		// All that an old Kyverno serves.
		addObjects(ctx, localcluster.BareCRD("kyverno.io", "v1", "ClusterPolicy", "clusterpolicies"))
		diagnosis(ctx, "--engine=kyverno").Should(blame(doctor.EngineTooOld, "does not serve policies.kyverno.io/v1"))

		// Kyverno 1.17 and 1.18 serve every API, without the fields of 1.19.
		addObjects(ctx,
			localcluster.BareCRD("kyverno.io", "v2", "GlobalContextEntry", "globalcontextentries"),
			localcluster.BareCRD("policies.kyverno.io", "v1", "MutatingPolicy", "mutatingpolicies"))
		diagnosis(ctx, "--engine=kyverno").Should(blame(doctor.EngineTooOld, "has no field"))
	})

	It("names a policy that is missing", func(ctx context.Context) {
		const name = "berth-deny"
		switch engine {
		case localcluster.Gatekeeper:
			takeAway(ctx, "constraints.gatekeeper.sh/v1beta1", "BerthRule", name)
		case localcluster.Kyverno:
			takeAway(ctx, "policies.kyverno.io/v1", "ValidatingPolicy", name)
		case localcluster.Native:
			takeAway(ctx, "admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding", name)
		}
		diagnosis(ctx).Should(And(blame(doctor.PolicyNotLoaded, name), checkSays("rule fargate-compat", doctor.Fail, "should be denied")))
	})

	It("names a kube-system that Kyverno skips", func(ctx context.Context) {
		onlyOn(localcluster.Kyverno)
		filterInKyverno(ctx, func(filters string) string { return filters + "[*/*,kube-system,*]" })
		diagnosis(ctx).Should(blame(doctor.KubeSystemSkipped, "resourceFiltersExclude"))
	})

	It("names a kube-system that Gatekeeper skips", func(ctx context.Context) {
		onlyOn(localcluster.Gatekeeper)
		must(cluster.Apply(ctx, `
apiVersion: config.gatekeeper.sh/v1alpha1
kind: Config
metadata: {namespace: gatekeeper-system, name: config}
spec: {match: [{processes: [webhook], excludedNamespaces: [kube-system]}]}`))
		DeferCleanup(func(ctx context.Context) {
			kubectl(ctx, "delete", "configs.config.gatekeeper.sh", "config", "--namespace", engine.Namespace())
		})
		diagnosis(ctx).Should(blame(doctor.KubeSystemSkipped, "exempt namespaces"))
	})

	It("names ReplicaSets that Kyverno skips, until its filter is gone", func(ctx context.Context) {
		onlyOn(localcluster.Kyverno)
		const filter = "[ReplicaSet,*,*]"
		filterInKyverno(ctx, func(filters string) string { return filters + filter })
		diagnosis(ctx).Should(ContainElement(HaveField("Cause", doctor.ReplicaSetsSkipped)))
		filterInKyverno(ctx, func(filters string) string { return strings.ReplaceAll(filters, filter, "") })
		diagnosis(ctx).Should(checkSays("replicasets", doctor.Pass, "covers"))
	})

	It("names a dead context entry, although the rules still hold", func(ctx context.Context) {
		onlyOn(localcluster.Kyverno)
		takeAway(ctx, "kyverno.io/v2", "GlobalContextEntry", "berth")
		diagnosis(ctx).Should(And(blame(doctor.ContextEntryDead, "GlobalContextEntry"), checkSays("rule fargate-compat", doctor.Pass, "is denied")))
	})

	It("names settings that Gatekeeper does not sync", func(ctx context.Context) {
		onlyOn(localcluster.Gatekeeper)
		takeAway(ctx, "syncset.gatekeeper.sh/v1alpha1", "SyncSet", "berth")
		diagnosis(ctx).Should(blame(doctor.SettingsNotSynced, "SyncSet"))
	})

	It("names missing rights", func(ctx context.Context) {
		if engine == localcluster.Kyverno {
			takeAway(ctx, "rbac.authorization.k8s.io/v1", "ClusterRole", "berth-kyverno")
			diagnosis(ctx).Should(blame(doctor.MissingRBAC, "kyverno-admission-controller may not get clusterguardrails"))
			return
		}
		takeAway(ctx, "rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "berth-syncer")
		diagnosis(ctx).Should(blame(doctor.MissingRBAC, "patch nodes/status"))
	})

	It("names an engine whose webhook is dead", func(ctx context.Context) {
		onlyOn(localcluster.Gatekeeper, localcluster.Kyverno)
		killUntilTheEnd(cluster.Engine())
		diagnosis(ctx).Should(blame(doctor.WebhookDead, "did not answer the probe"))
	})

	It("names the syncer's dead webhook, and then its stale facts", func(ctx context.Context) {
		onlyOn(localcluster.Native)
		killUntilTheEnd(cluster.Syncer())
		diagnosis(ctx).Should(blame(doctor.WebhookDead, "the syncer's webhook did not answer"))

		object := must(guardrails(ctx))
		object.Status.ValidUntil = new(metav1.NewTime(time.Now().Add(-time.Hour)))
		Expect(cluster.Client.Status().Update(ctx, object)).To(Succeed())
		diagnosis(ctx).Should(blame(doctor.StaleFacts, "expired 60m ago"))
	})

	It("names nodes without capacity", func(ctx context.Context) {
		onlyOn(localcluster.Native)
		// A new node would have a minute's grace.
		const label = corev1.LabelInstanceTypeStable + "="
		kubectl(ctx, "label", "--overwrite", "node/worker-2", label+"z99.large")
		DeferCleanup(func(ctx context.Context) { kubectl(ctx, "label", "--overwrite", "node/worker-2", label+"m7i.large") })
		diagnosis(ctx).Should(blame(doctor.NodesWithoutCapacity, "z99.large"))
	})

	It("names an autoscaler that is not ready", func(ctx context.Context) {
		onlyOn(localcluster.Native)
		// Not Cluster Autoscaler, which would count as there for ten minutes after the spec.
		node := localcluster.EC2Node("autoscaled", "m7i.large")
		node.Labels["karpenter.sh/nodepool"] = "general"
		addNodes(ctx, node)
		diagnosis(ctx).Should(blame(doctor.AutoscalerNotReady, "berth export karpenter"))
	})
})
