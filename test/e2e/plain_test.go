package e2e

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-dev/berth/pkg/api/v1alpha1"
	"github.com/berth-dev/berth/test/corpus"
	"github.com/berth-dev/berth/test/localcluster"
)

var _ = Describe("The generated policies, applied with kubectl alone", Ordered, func() {
	var namespace string

	BeforeAll(func(ctx context.Context) {
		useOwn(ctx, localcluster.Options{Engine: engine})
		namespace = newNamespace(ctx)
		kubectl(ctx, "apply", "--filename=charts/berth/crds")
		kubectl(ctx, "wait", "--for=condition=Established", "--filename=charts/berth/crds")

		folders := map[localcluster.Engine][]string{
			localcluster.Gatekeeper: {"constrainttemplates/templates", "constrainttemplates/constraints"},
			localcluster.Kyverno:    {"policies/kyverno"},
			localcluster.Native:     {"policies/native"},
		}
		for _, folder := range folders[engine] {
			// Gatekeeper takes a moment to define the constraints' kinds.
			Eventually(ctx, cluster.Kubectl).WithArguments("apply", "--filename="+folder).WithPolling(time.Second).Should(HaveField("ExitCode", 0))
		}
	})

	It("block and change nothing without settings, and the engine's audit lists the fault", func(ctx context.Context) {
		pod := newPod(namespace, anyOS)
		Expect(cluster.Client.Create(ctx, pod)).To(Succeed())
		Expect(pod.Spec.NodeSelector).To(BeEmpty())
		if engine != localcluster.Native {
			Eventually(ctx, violationsIn).WithArguments(namespace).WithPolling(time.Second).Should(ConsistOf(
				SatisfyAll(HaveField("Rule", "linux-selector"), HaveField("Name", pod.Name))))
		}
	})

	It("deny once there are settings that say so, and facts", func(ctx context.Context) {
		// Gatekeeper's folder holds dryrun constraints only.
		onlyOn(localcluster.Kyverno, localcluster.Native)
		object := &v1alpha1.ClusterGuardrails{
			ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.Name},
			Spec:       v1alpha1.Settings{Mode: v1alpha1.ModeEnforce, Fix: new(false)},
		}
		Expect(cluster.Client.Create(ctx, object)).To(Succeed())
		object.Status = (&corpus.Cluster{Nodes: []*corev1.Node{localcluster.EC2Node("worker-1", "m5.large")}}).Guardrails(object.Spec).Status
		Expect(cluster.Client.Status().Update(ctx, object)).To(Succeed())

		Eventually(ctx, func() error { _, err := admit(ctx, newPod(namespace, anyOS)); return err }).Should(beDeniedBy("linux-selector"))
		Expect(admit(ctx, newPod(namespace))).Error().NotTo(HaveOccurred())
	})
})
