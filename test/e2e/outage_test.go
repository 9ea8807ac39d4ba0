package e2e

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-dev/berth/pkg/api/v1alpha1"
	"github.com/berth-dev/berth/test/localcluster"
)

var _ = Describe("An outage", Ordered, ContinueOnFailure, withFixes, func() {
	BeforeAll(func(ctx context.Context) {
		useShared(ctx, fixingMode...)
		awaitReason(ctx, "Ready")
	})

	// The API server waits for a mutating webhook, again if it reinvokes it, and then for the
	// validating ones together. The deadline is below the 10 s that each would get by default.
	const deadline = 9500 * time.Millisecond

	DescribeTable("lets pods in within seconds, and fixes and denials come back after it",
		func(ctx context.Context, ofEngine bool, fail func(*localcluster.Component)) {
			component := cluster.Syncer()
			if ofEngine {
				onlyOn(localcluster.Gatekeeper, localcluster.Kyverno)
				component = cluster.Engine()
			}
			DeferCleanup(component.Restore)
			fail(component)

			soon, cancel := context.WithTimeout(ctx, deadline)
			defer cancel()
			Expect(admit(soon, newPod("default", anyOS, toleratingAll, withEBS, ownedByOperator))).Error().NotTo(HaveOccurred())

			Expect(component.Restore(ctx)).To(Succeed())
			Eventually(ctx, func(g Gomega) {
				g.Expect(admit(ctx, newPod("default", unfixable))).Error().To(beDeniedBy("fargate-compat"))
				g.Expect(admit(ctx, newPod("default", toleratingAll))).To(WithTransform(fixesOf, ConsistOf("fargate-taint")))
			}).Should(Succeed())
		},
		Entry("with the syncer hung", false, (*localcluster.Component).Hang),
		Entry("with the engine hung", true, (*localcluster.Component).Hang),
		Entry("with the engine killed", true, (*localcluster.Component).Kill),
		Entry("with the syncer killed", false, (*localcluster.Component).Kill),
	)

	It("of Kyverno's reads of claims denies no workload that has one", func(ctx context.Context) {
		onlyOn(localcluster.Kyverno)
		claiming := newDeployment("default", "claiming", func(pod *corev1.Pod) {
			claim := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "data"}}
			pod.Spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: claim}}
		})
		awaitForbidden := func(resource string) {
			Eventually(ctx, func() string {
				output, _ := cluster.Kubectl(ctx, "auth", "can-i", "get", resource, "--as=system:serviceaccount:kyverno:kyverno-admission-controller")
				return output.Stdout
			}).Should(Equal("no\n"))
		}
		setRole := func(ctx context.Context, resource string) {
			kubectl(ctx, "patch", "clusterrole/berth-kyverno", "--field-manager=helm", "--type=json",
				`--patch=[{"op": "replace", "path": "/rules/1/resources/0", "value": "`+resource+`"}]`)
		}

		By("failing reads that Kyverno expects to succeed")
		takeAway(ctx, "rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "kyverno:admission-controller:view")
		DeferCleanup(setRole, "persistentvolumeclaims")
		setRole(ctx, "persistentvolumes")
		awaitForbidden("persistentvolumeclaims")
		Expect(admit(ctx, claiming)).Error().NotTo(HaveOccurred())
		Expect(admit(ctx, newPod("default", unfixable))).Error().To(beDeniedBy("fargate-compat"))

		By("taking the whole role away, with fixes off")
		changeSettings(ctx, func(settings *v1alpha1.Settings) { settings.Fix = new(false) })
		takeAway(ctx, "rbac.authorization.k8s.io/v1", "ClusterRole", "berth-kyverno")
		awaitForbidden("clusterguardrails")
		Expect(admit(ctx, claiming)).Error().NotTo(HaveOccurred())
	})

	It("of the syncer that outlasts the facts stops injection, and no pod is denied for it", func(ctx context.Context) {
		pod := newPod("default", withEBS)
		Eventually(ctx, admit[*corev1.Pod]).WithArguments(pod).Should(HaveValue(WithTransform(requested, BeEquivalentTo(1))))

		syncer := cluster.Syncer()
		DeferCleanup(syncer.Restore)
		syncer.Kill()
		// This stands for the minutes that the facts would last.
		object := must(guardrails(ctx))
		before := object.DeepCopy()
		object.Status.ValidUntil = new(metav1.NewTime(time.Now().Add(-time.Minute)))
		Expect(cluster.Client.Status().Patch(ctx, object, client.MergeFrom(before))).To(Succeed())
		awaitEngine(ctx)
		Expect(requested(*must(admit(ctx, pod)))).To(BeZero())

		Expect(syncer.Restore(ctx)).To(Succeed())
		Eventually(ctx, guardrails).Should(HaveField("Status.ValidUntil.Time", BeTemporally(">", time.Now())))
		awaitEngine(ctx)
		Expect(requested(*must(admit(ctx, pod)))).To(BeEquivalentTo(1))
	})
})
