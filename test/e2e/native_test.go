package e2e

import (
	"context"
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/pkg/doctor"
	"github.com/berth-dev/berth/test/localcluster"
)

var _ = Describe("Native policies", Ordered, ContinueOnFailure, func() {
	const role = "node-role.kubernetes.io/"
	alsoRequiring := func(key string, values ...string) func(*corev1.Pod) {
		return func(pod *corev1.Pod) {
			term := &pod.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms[0]
			term.MatchExpressions = append(term.MatchExpressions, corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: values})
		}
	}

	BeforeAll(func(ctx context.Context) {
		onlyOn(localcluster.Native)
		useOwn(ctx, localcluster.Options{Engine: engine, AuditLog: true, MutatingPolicies: true})
		Expect(cluster.AddFile(ctx, localcluster.ExampleCluster)).To(Succeed())
		Expect(cluster.AddNamespace(ctx, "audited")).To(Succeed())
		install(ctx, auditMode)
	})

	It("note every fault of a request in the audit log", func(ctx context.Context) {
		must(admit(ctx, newPod("audited", anyOS, toleratingAll)))
		Eventually(ctx, os.ReadFile).WithArguments(cluster.AuditLog).Should(MatchRegexp(`linux-selector: pod .* fargate-taint: pod `))
	})

	It("are checked at once by the controller manager, which Helm waits for", func(ctx context.Context) {
		install(ctx, enforceMode, "--set=rules.deprecated-label.mode=enforce,excludedNamespaces={legacy}")
		var policies admissionv1.ValidatingAdmissionPolicyList
		Eventually(ctx, func(g Gomega) {
			g.Expect(cluster.Client.List(ctx, &policies)).To(Succeed())
			g.Expect(policies.Items).To(HaveLen(3))
			for _, policy := range policies.Items {
				g.Expect(policy.Status.ObservedGeneration).To(Equal(policy.Generation), policy.Name)
				g.Expect(policy.Status.TypeChecking).To(HaveField("ExpressionWarnings", BeEmpty()), policy.Name)
			}
		}).Should(Succeed())
	})

	It("make fixes that copy parts of the pod, without the webhook", func(ctx context.Context) {
		killUntilTheEnd(cluster.Syncer())
		expressions := func(pod *corev1.Pod) []corev1.NodeSelectorRequirement {
			return pod.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms[0].MatchExpressions
		}
		onAMD64 := And(HaveField("Key", corev1.LabelArchStable), HaveField("Values", ConsistOf("amd64")))

		Expect(admit(ctx, newPod("default", requiring("beta.kubernetes.io/arch", corev1.NodeSelectorOpIn, "amd64")))).
			To(WithTransform(expressions, ConsistOf(onAMD64)))
		Expect(admit(ctx, newPod("default", requiring(role+"master", corev1.NodeSelectorOpExists), alsoRequiring(corev1.LabelArchStable, "amd64")))).
			To(WithTransform(expressions, ConsistOf(onAMD64, HaveField("Key", role+"control-plane"))))
		Expect(admit(ctx, newPod("default", unfixable))).Error().To(beDeniedBy("fargate-compat"))
	})
})

var _ = It("An API server that the native policies could crash refuses them, and the doctor says why", func(ctx context.Context) {
	if os.Getenv("KUBERNETES") != "1.30" {
		Skip("it is for `make e2e-oldest`")
	}
	useOwn(ctx, localcluster.Options{APIOnly: true})
	output, _ := cluster.Kubectl(ctx, "apply", "--dry-run=server", "--filename=policies/native/warn.yaml")
	Expect(output.Stderr).To(ContainSubstring("need Kubernetes 1.34"))
	diagnosis(ctx, "--engine=native").Should(blame(doctor.EngineTooOld, "can crash"))
})
