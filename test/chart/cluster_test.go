package chart

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-dev/berth/pkg/api/v1alpha1"
	"github.com/berth-dev/berth/pkg/rules"
	"github.com/berth-dev/berth/test/localcluster"
)

var workloadKinds = []string{"Pod", "Deployment", "Job", "CronJob"}

// podsOf returns a pod of each of the chart's workloads.
func podsOf(objects rendered) []*corev1.Pod {
	GinkgoHelper()
	var pods []*corev1.Pod
	for _, object := range objects.ofKind(workloadKinds...) {
		var template corev1.PodTemplateSpec
		switch object.GetKind() {
		case "Pod":
			template.Spec = as[corev1.Pod](object).Spec
		case "Deployment":
			template = as[appsv1.Deployment](object).Spec.Template
		case "Job":
			template = as[batchv1.Job](object).Spec.Template
		default:
			template = as[batchv1.CronJob](object).Spec.JobTemplate.Spec.Template
		}
		template.Name, template.Namespace, template.Spec.ServiceAccountName = object.GetName(), object.GetNamespace(), ""
		pods = append(pods, &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec})
	}
	return pods
}

var _ = Describe("the chart's pods", func() {
	// The settings are not the chart's, which exclude its namespace.
	evaluator := rules.New(rules.Cluster{})
	faults := func(flags ...string) []rules.Finding {
		GinkgoHelper()
		workloads := render(append(flags, everything)...).ofKind(workloadKinds...)
		Expect(workloads).To(HaveLen(7))
		var findings []rules.Finding
		for _, workload := range workloads {
			findings = append(findings, must(evaluator.Check(workload.Object))...)
		}
		return findings
	}

	It("pass Berth's rules, but not if the values break one", func() {
		Expect(faults()).To(BeEmpty())
		Expect(faults("--set=tolerations[0].operator=Exists")).To(ContainElement(HaveField("Rule", "fargate-taint")))
	})
})

func refusal(_ localcluster.Output, err error) error { return err }

var _ = Describe("against an API server", Ordered, func() {
	var cluster *localcluster.Cluster

	// install leaves out the hooks, since nothing here runs a pod.
	install := func(ctx context.Context, flags ...string) (localcluster.Output, error) {
		return cluster.InstallBerth(ctx, append(flags, "--no-hooks", "--wait=hookOnly")...)
	}
	serve := func(ctx context.Context, group, version, kind, plural string) {
		GinkgoHelper()
		Expect(cluster.Client.Create(ctx, localcluster.BareCRD(group, version, kind, plural))).To(Succeed())
		must(cluster.Kubectl(ctx, "wait", "--for=condition=Established", "crd/"+plural+"."+group))
	}

	BeforeAll(func(ctx context.Context) {
		cluster = must(localcluster.Start(ctx, localcluster.Options{APIOnly: true}))
		DeferCleanup(cluster.Stop)
		Expect(cluster.AddNamespace(ctx, localcluster.Namespace)).To(Succeed())
		must(cluster.Kubectl(ctx, "label", "namespace", localcluster.Namespace, "pod-security.kubernetes.io/enforce=restricted"))
		must(install(ctx))
	})

	It("has pods that the restricted Pod Security level admits, unless they use the host's network", func(ctx context.Context) {
		pods := podsOf(render(everything))
		Expect(pods).To(HaveLen(7))
		for _, pod := range pods {
			Expect(cluster.Client.Create(ctx, pod, client.DryRunAll)).To(Succeed())
		}
		onHost := podsOf(render("--set=hostNetwork=true").ofKind("Deployment"))[0]
		Expect(cluster.Client.Create(ctx, onHost, client.DryRunAll)).To(MatchError(ContainSubstring("violates PodSecurity")))
	})

	It("has alerts and a dashboard that name only what the syncer exports", func(ctx context.Context) {
		expectMetricsExported(ctx, cluster)
	})

	It("keeps its engine when another arrives", func(ctx context.Context) {
		serve(ctx, "templates.gatekeeper.sh", "v1", "ConstraintTemplate", "constrainttemplates")
		serve(ctx, "syncset.gatekeeper.sh", "v1alpha1", "SyncSet", "syncsets")
		Expect(install(ctx)).To(HaveField("Stdout", ContainSubstring("with the native engine")))
	})

	It("says that Helm cannot install plain constraints", func(ctx context.Context) {
		Expect(refusal(install(ctx, gitops, "--set=engine=gatekeeper"))).To(MatchError(ContainSubstring("gitops.enabled is for `helm template`")))
	})

	It("refuses an engine that serves the APIs, but is too old", func(ctx context.Context) {
		serve(ctx, "policies.kyverno.io", "v1", "MutatingPolicy", "mutatingpolicies")
		Expect(refusal(install(ctx, "--set=engine=kyverno"))).To(MatchError(ContainSubstring("needs Kyverno 1.19")))
		serve(ctx, "mutations.gatekeeper.sh", "v1", "Assign", "assign")
		Expect(refusal(install(ctx, "--set=engine=gatekeeper,gatekeeper.fixer=mutators"))).To(MatchError(ContainSubstring("needs Gatekeeper 3.23")))
	})

	It("fails on settings that only the CRD can judge, and keeps the old ones", func(ctx context.Context) {
		Expect(refusal(install(ctx, "--set=exemptions[0].rules={attachments}"))).To(MatchError(ContainSubstring("an exemption needs namespaces or podLabels")))
		var settings v1alpha1.ClusterGuardrails
		Expect(cluster.Client.Get(ctx, client.ObjectKey{Name: v1alpha1.Name}, &settings)).To(Succeed())
		Expect(settings.Spec.Exemptions).To(BeEmpty())
	})

	// A release holds every engine's files, and Helm stores it as base64 of gzip.
	It("fits in Helm's Secret with every rule enforced on the largest engine", func(ctx context.Context) {
		args := []string{"install", "large", "charts/berth", "--dry-run=client", "--output=json", "--set=engine=kyverno,image.repository=berth"}
		for _, rule := range rules.All() {
			args = append(args, "--set=rules."+rule.Name+".mode=enforce")
		}
		release := must(cluster.Helm(ctx, args...)).Stdout
		Expect(release).To(ContainSubstring(`"files/native/fix.yaml"`))

		var stored bytes.Buffer
		compressor := gzip.NewWriter(&stored)
		must(compressor.Write([]byte(release)))
		Expect(compressor.Close()).To(Succeed())
		Expect(base64.StdEncoding.EncodedLen(stored.Len())).To(BeNumerically("<", corev1.MaxSecretSize*9/10))
	})
})
