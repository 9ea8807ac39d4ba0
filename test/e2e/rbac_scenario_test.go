package e2e

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-dev/berth/test/localcluster"
)

const schemalessCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[1]s.%[2]s, annotations: {api-approved.kubernetes.io: unapproved}}
spec:
  group: %[2]s
  names: {plural: %[1]s, kind: %[4]s}
  scope: Namespaced
  versions:
    - name: %[3]s
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
`

// conflictOnceWithUninstall answers the CLI's first write to a node as if its kubelet had been quicker.
func conflictOnceWithUninstall(apiServer http.Handler) http.Handler {
	var done atomic.Bool
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		toNode := r.Method == http.MethodPatch && strings.HasPrefix(r.URL.Path, "/api/v1/nodes/")
		if toNode && strings.HasPrefix(r.UserAgent(), "berth/") && !done.Swap(true) {
			w.WriteHeader(http.StatusConflict)
			return
		}
		apiServer.ServeHTTP(w, r)
	})
}

// useEveryRight starts a cluster, takes a release through all that it has rights for, and uninstalls
// it. It returns the release's manifests, with its hooks.
func useEveryRight(ctx context.Context) string {
	options := localcluster.Options{Engine: engine, AuditLog: true, Intercept: conflictOnceWithUninstall}
	if engine == localcluster.Kyverno {
		options.EngineFlags = localcluster.KyvernoCoversKubeSystem
	}
	useOwn(ctx, options)
	must(cluster.Apply(ctx, fmt.Sprintf(schemalessCRD, "reports", "openreports.io", "v1alpha1", "Report")))
	if engine != localcluster.Kyverno {
		must(cluster.Apply(ctx, fmt.Sprintf(schemalessCRD, "policyreports", "wgpolicyk8s.io", "v1alpha2", "PolicyReport")))
	}
	Expect(cluster.AddFile(ctx, localcluster.ExampleCluster)).To(Succeed())
	// As a failed upgrade could leave it, for the hook to prune.
	must(cluster.Apply(ctx, `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding,
  metadata: {name: berth-fix, labels: {berth.dev/from-chart: "true"}}, spec: {policyName: berth-fix, validationActions: [Audit]}}`))
	install(ctx, enforceMode, "--set=audit.enabled=true")
	release := onRelease(ctx, "get manifest").Stdout + "\n---\n" + onRelease(ctx, "get hooks").Stdout

	By("fixing pods with claims")
	database := newStatefulSet(metav1.NamespaceDefault, "database", 1, "gp3")
	delete(database.Spec.Template.Spec.NodeSelector, poolLabel)
	Expect(cluster.Client.Create(ctx, database)).To(Succeed())
	Eventually(ctx, pods).WithArguments(metav1.NamespaceDefault).Should(ConsistOf(HaveField("Status.Phase", corev1.PodRunning)))
	kubectl(ctx, "delete", "pod/database-0", "--wait=false")
	Eventually(ctx, pods).WithArguments(metav1.NamespaceDefault).Should(ConsistOf(WithTransform(requested, BeEquivalentTo(1))))

	By("running the audit and the doctor")
	kubectl(ctx, "create", "job", "audit", "--from=cronjob/berth-audit", "--namespace="+localcluster.Namespace)
	kubectl(ctx, "wait", "job/audit", "--for=condition=Complete", "--timeout=3m", "--namespace="+localcluster.Namespace)
	onRelease(ctx, "test")

	By("reporting an unknown instance type")
	Expect(cluster.AddNodes(ctx, localcluster.EC2Node("novel", "z9.large"))).To(Succeed())
	Eventually(ctx, func() string { return kubectl(ctx, "events", "--for=node/novel") }).Should(ContainSubstring("UnknownInstanceType"))

	By("restoring the settings")
	kubectl(ctx, "delete", "clusterguardrails/default")
	Eventually(ctx, guardrails).Should(HaveField("Status.ValidUntil", Not(BeNil())))

	emptyNamespace(ctx, metav1.NamespaceDefault)
	onRelease(ctx, "uninstall")
	return release
}
