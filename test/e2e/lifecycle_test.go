package e2e

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/pkg/api/v1alpha1"
	"github.com/berth-dev/berth/test/localcluster"
)

// onRelease runs a Helm command on Berth's release.
func onRelease(ctx context.Context, command string, args ...string) localcluster.Output {
	GinkgoHelper()
	release := []string{localcluster.Release, "--namespace=" + localcluster.Namespace}
	output, err := cluster.Helm(ctx, slices.Concat(strings.Fields(command), release, args)...)
	Expect(err).NotTo(HaveOccurred(), output.Stdout)
	return output
}

// slowUnlessOn leaves a spec to `make e2e-full` on the engines for which it shows little more.
func slowUnlessOn(telling localcluster.Engine) Labels {
	if engine == telling {
		return Label()
	}
	return Label("slow")
}

var _ = Describe("The life cycle of a release", Ordered, last, func() {
	const (
		worker = "worker-1"
		// revised restarts the syncer, changes every policy, and has a setting that the older CRD below lacks.
		revised = "--set=mode=enforce,podAnnotations.revision=next,excludedNamespaces={legacy},attachments.reserve=1"
	)
	var (
		namespace string
		canaries  *canaryStream
		inWarn    int
		database  *appsv1.Deployment
	)

	BeforeAll(func(ctx context.Context) {
		useShared(ctx, auditMode)
		namespace = newNamespace(ctx)
		canaries = newCanaryStream(namespace)
	})

	It("upgrades from audit to warn", func(ctx context.Context) {
		canaries.across(ctx, []treatment{inSilence, asInWarn}, func() { install(ctx, warnMode) })

		var status struct{ Version int }
		Expect(yaml.Unmarshal([]byte(onRelease(ctx, "status", "--output=json").Stdout), &status)).To(Succeed())
		inWarn = status.Version
	})

	It("upgrades to enforce, and never falls silent on the way", func(ctx context.Context) {
		canaries.across(ctx, []treatment{asInWarn, inEnforce}, func() { install(ctx, enforceMode) })
	})

	It("replaces the syncer, the policies and the CRD's schema with no gap", func(ctx context.Context) {
		kubectl(ctx, "patch", "crd", "clusterguardrails.berth.dev", "--type=json",
			`--patch=[{"op": "remove", "path": "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/attachments"}]`)
		old := cluster.Syncer().Pods()
		Expect(old).To(HaveLen(2))

		canaries.across(ctx, []treatment{inEnforce}, func() {
			install(ctx, revised)
			Eventually(ctx, cluster.Syncer().Pods).ShouldNot(ContainElement(Or(BeIdenticalTo(old[0]), BeIdenticalTo(old[1]))))
		})
		Eventually(ctx, published).WithArguments(worker).Should(BeEquivalentTo(23))
	})

	It("has not drifted from helm template", slowUnlessOn(localcluster.Native), func(ctx context.Context) {
		expectNoDrift(ctx, templated(ctx, revised, "--no-hooks"), "helm")
	})

	It("passes helm test", slowUnlessOn(localcluster.Native), func(ctx context.Context) {
		Expect(onRelease(ctx, "test", "--logs").Stdout).To(ContainSubstring("its canary is denied"))
	})

	It("rolls back to warn", func(ctx context.Context) {
		// Its pod gets a request here, and holds the resource during the uninstall below.
		database = newDeployment(namespace, "database", withEBS)
		Expect(cluster.Client.Create(ctx, database)).To(Succeed())
		Eventually(ctx, pods).WithArguments(namespace).Should(ConsistOf(And(
			WithTransform(requested, BeEquivalentTo(1)), HaveField("Status.Phase", corev1.PodRunning))))

		canaries.across(ctx, []treatment{inEnforce, asInWarn}, func() { onRelease(ctx, "rollback", strconv.Itoa(inWarn), "--wait") })
		Eventually(ctx, published).WithArguments(worker).Should(BeEquivalentTo(24))
		Expect(remains(ctx)).NotTo(ContainElement(Or(HaveSuffix("-deny"), HavePrefix("Mutating"))))
	})

	It("refuses berth uninstall while it is installed", func(ctx context.Context) {
		_, err := cluster.Berth(ctx, "uninstall")
		Expect(err).To(MatchError(ContainSubstring("run `helm uninstall` first")))
		Expect(published(ctx, worker)).To(BeEquivalentTo(24))
	})

	It("uninstalls, but keeps the resource for the workloads that request it", func(ctx context.Context) {
		idle := newDeployment(namespace, "idle", requesting(1))
		idle.Spec.Replicas = new(int32(0))
		Expect(cluster.Client.Create(ctx, idle)).To(Succeed())

		canaries.across(ctx, []treatment{asInWarn, inSilence}, func() {
			Expect(onRelease(ctx, "uninstall").Stderr).To(And(
				MatchRegexp(`Deployment/database +\S+ +1 +replace its pods`),
				MatchRegexp(`Deployment/idle +\S+ +0 +remove the request from its template`)))
		})
		Eventually(ctx, remains).Should(HaveEach(HavePrefix("Node/")))

		By("still scheduling a pod that requests it")
		kubectl(ctx, "scale", "deployment/idle", "--replicas=1", "--namespace="+namespace)
		Eventually(ctx, pods).WithArguments(namespace, client.MatchingLabels{"app": "idle"}).Should(ConsistOf(HaveField("Status.Phase", corev1.PodRunning)))
	})

	It("finishes with berth uninstall once they do not, and leaves nothing", func(ctx context.Context) {
		output, _ := cluster.Berth(ctx, "uninstall")
		Expect(output).To(And(HaveField("ExitCode", 1), HaveField("Stdout", ContainSubstring("Deployment/database"))))
		Expect(published(ctx, worker)).To(BeEquivalentTo(24))

		kubectl(ctx, "delete", "deployment/idle", "--namespace="+namespace)
		kubectl(ctx, "rollout", "restart", "deployment/database", "--namespace="+namespace)
		Eventually(ctx, pods).WithArguments(namespace).Should(ConsistOf(WithTransform(requested, BeZero())))
		Expect(cluster.Berth(ctx, "uninstall")).To(HaveField("Stdout", BeEmpty()))
		Expect(remains(ctx)).To(BeEmpty())
	})

	It("installs again from the packaged chart, at the restricted Pod Security level", func(ctx context.Context) {
		kubectl(ctx, "label", "namespace", localcluster.Namespace, "pod-security.kubernetes.io/enforce=restricted")
		folder := GinkgoT().TempDir()
		must(cluster.Helm(ctx, "package", "charts/berth", "--destination="+folder, "--version=1.2.3", "--app-version=v1.2.3"))

		onRelease(ctx, "install", filepath.Join(folder, "berth-1.2.3.tgz"), "--wait", "--set=image.repository="+localcluster.Image,
			"--set=rules.fargate-compat.mode=enforce,rules.linux-selector.mode=enforce")
		Expect(canaries.send(ctx)).To(Equal(inEnforce))
		Expect(guardrails(ctx)).To(HaveField("Labels", HaveKeyWithValue("berth.dev/engine", string(engine))))
		Expect(cluster.Syncer().Pods()).To(HaveEach(HaveField("Object.Spec.Containers", ConsistOf(HaveField("Image", HaveSuffix(":v1.2.3"))))))
		Eventually(ctx, published).WithArguments(worker).Should(BeEquivalentTo(24))
	})

	It("uninstalls from enforce in one step when nothing requests the resource", func(ctx context.Context) {
		// The denying policy is deleted before the one that warns.
		canaries.across(ctx, []treatment{inEnforce, asInWarn, inSilence}, func() { onRelease(ctx, "uninstall") })
		Expect(published(ctx, worker)).Error().To(MatchError(ContainSubstring("advertises no attachments")))
		Eventually(ctx, remains).Should(BeEmpty())
	})

	It("installs and leaves as plain manifests, as GitOps does it", slowUnlessOn(localcluster.Gatekeeper), func(ctx context.Context) {
		manifest := templated(ctx, enforceMode, "--set=gitops.enabled=true")
		must(cluster.Apply(ctx, string(v1alpha1.CRD), "--server-side"))
		// Like Argo CD and Flux, this tries again while a kind is not yet served.
		Eventually(ctx, func() error {
			_, err := cluster.Apply(ctx, manifest, "--server-side", "--field-manager=gitops")
			return err
		}).Should(Succeed())
		Eventually(ctx, canaries.send).Should(Equal(inEnforce))
		expectNoDrift(ctx, manifest, "gitops")

		kubectl(ctx, "annotate", "clusterguardrails/default", v1alpha1.UninstallingAnnotation+"=true", "--field-manager=flux-client-side-apply")
		must(cluster.Run(ctx, localcluster.Command{Program: "kubectl", Args: []string{"delete", "--filename=-", "--ignore-not-found", "--wait=false"}, Stdin: manifest}))
		must(cluster.Berth(ctx, "uninstall"))
		Eventually(ctx, remains).Should(BeEmpty())
		Expect(canaries.send(ctx)).To(Equal(inSilence))
	})
})
