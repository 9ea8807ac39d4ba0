package e2e

import (
	"context"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/berth-dev/berth/pkg/api/v1alpha1"
	"github.com/berth-dev/berth/test/localcluster"
)

var _ = Describe("On a bare cluster of two unequal nodes with no zone", Ordered, Label("slow"), func() {
	// A quota refuses a hook's Job, after Helm has made its account and roles.
	installWithoutJobs := func(ctx context.Context) {
		GinkgoHelper()
		in := "--namespace=" + localcluster.Namespace
		kubectl(ctx, "create", "quota", "no-jobs", "--hard=count/jobs.batch=0", in)
		kubectl(ctx, "wait", "quota/no-jobs", `--for=jsonpath={.status.used.count/jobs\.batch}=0`, in)
		_, err := cluster.InstallBerth(ctx)
		Expect(err).To(MatchError(ContainSubstring("exceeded quota")))
		kubectl(ctx, "delete", "quota/no-jobs", in)
	}

	BeforeAll(func(ctx context.Context) {
		onlyOn(localcluster.Native)
		useOwn(ctx, localcluster.Options{Engine: engine})
		large, small := localcluster.EC2Node("large", "m5.large"), localcluster.EC2Node("small", "m5.large")
		large.Status.Allocatable[corev1.ResourceCPU], large.Status.Allocatable[corev1.ResourceMemory] = resource.MustParse("64"), resource.MustParse("256Gi")
		large.Status.Capacity = large.Status.Allocatable
		small.Status.Allocatable[corev1.ResourceCPU], small.Status.Allocatable[corev1.ResourceMemory] = resource.MustParse("500m"), resource.MustParse("1Gi")
		delete(large.Labels, corev1.LabelTopologyZone)
		delete(small.Labels, corev1.LabelTopologyZone)
		Expect(cluster.AddNodes(ctx, large, small)).To(Succeed())
		Expect(cluster.AddNamespace(ctx, localcluster.Namespace)).To(Succeed())
	})

	It("the first hook makes the CRD if it runs first, as it does under Argo CD", func(ctx context.Context) {
		hook := templated(ctx, "--show-only=templates/hooks/crd.yaml")
		must(cluster.Apply(ctx, hook))
		kubectl(ctx, "wait", "job/berth-crd", "--for=condition=Complete", "--timeout=1m", "--namespace="+localcluster.Namespace)
		kubectl(ctx, "get", "clusterguardrails")
	})

	It("the replicas are apart", func(ctx context.Context) {
		install(ctx)
		Expect(cluster.Syncer().Pods()).To(ConsistOf(HaveField("Object.Spec.NodeName", "large"), HaveField("Object.Spec.NodeName", "small")))
	})

	It("going back after a failed upgrade to enforce leaves none of it in force", func(ctx context.Context) {
		// The last hook fails at once, when all else is in place.
		_, err := cluster.InstallBerth(ctx, enforceMode, "--set=canaryNamespace=absent")
		Expect(err).To(MatchError(ContainSubstring("post-upgrade")))
		Eventually(ctx, func() error { _, err := admit(ctx, newPod("default", unfixable)); return err }).Should(beDeniedBy("fargate-compat"))

		_, err = cluster.InstallBerth(ctx)
		if strings.HasPrefix(must(cluster.Helm(ctx, "version", "--short")).Stdout, "v3.") {
			Expect(err).To(MatchError(ContainSubstring("first run `helm rollback berth 1 --namespace berth-system --no-hooks`")))
			onRelease(ctx, "rollback", "1", "--no-hooks")
			_, err = cluster.InstallBerth(ctx)
		}
		Expect(err).NotTo(HaveOccurred())
		Expect(guardrails(ctx)).To(HaveField("Spec.Mode", v1alpha1.ModeAudit))
		Expect(remains(ctx)).NotTo(ContainElement(Or(HaveSuffix("-deny"), HavePrefix("Mutating"))))
	})

	It("the replicas move to the host's network, and serve there", func(ctx context.Context) {
		install(ctx, enforceMode, "--set=hostNetwork=true")
		Expect(admit(ctx, newPod("default", anyOS))).To(WithTransform(fixesOf, ConsistOf("linux-selector")))
		Expect(admit(ctx, newPod("default", unfixable))).Error().To(beDeniedBy("fargate-compat"))
	})

	It("helm uninstall removes what a refused hook has left, and what its revision lacks", func(ctx context.Context) {
		installWithoutJobs(ctx)
		By("trying again, since that upgrade applied nothing")
		installWithoutJobs(ctx)
		Expect(remains(ctx)).To(ContainElements("ClusterRoleBinding/berth-crd", "MutatingWebhookConfiguration/berth"))
		onRelease(ctx, "uninstall")
		Eventually(ctx, remains).Should(BeEmpty())
	})

	It("berth uninstall does, if no hook can run", func(ctx context.Context) {
		installWithoutJobs(ctx)
		must(cluster.Apply(ctx, templated(ctx, "--show-only=templates/hooks/withdraw.yaml", "--set=image.repository=registry.example/missing")))
		onRelease(ctx, "uninstall", "--no-hooks")
		Expect(remains(ctx)).To(ContainElements("ClusterRoleBinding/berth-crd", "Job/berth-withdraw"))
		must(cluster.Berth(ctx, "uninstall"))
		Eventually(ctx, remains).Should(BeEmpty())
	})
})
