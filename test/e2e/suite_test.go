// Package e2e tests Berth's chart and binaries on a real control plane, beside the engine that the
// variable ENGINE names. Run it with `make e2e`.
package e2e

import (
	"cmp"
	"context"
	"os"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-dev/berth/test/localcluster"
)

var (
	engine = localcluster.Engine(cmp.Or(os.Getenv("ENGINE"), string(localcluster.Gatekeeper)))

	// cluster is what every helper acts on. useShared and useOwn choose it.
	cluster *localcluster.Cluster

	// last marks a top-level container that runs after all others.
	last = SpecPriority(-1)
)

// shared is the cluster that specs use in turn, with the release that the latest of them asked for.
var shared struct {
	cluster  *localcluster.Cluster
	flags    []string
	revision types.UID
}

func TestE2E(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(3 * time.Minute)
	SetDefaultEventuallyPollingInterval(200 * time.Millisecond)
	EnforceDefaultTimeoutsWhenUsingContexts()
	RunSpecs(t, "Berth on "+string(engine))
}

var _ = AfterSuite(func() {
	if shared.cluster != nil {
		shared.cluster.Stop()
	}
})

var _ = JustAfterEach(func() {
	if CurrentSpecReport().Failed() && cluster != nil {
		GinkgoWriter.Print(cluster.Logs(localcluster.Namespace, 8), cluster.Logs(engine.Namespace(), 8))
		if cluster.APIServer.PID() == 0 {
			GinkgoWriter.Print("The API server has exited:\n", cluster.APIServer.Tail(60))
		}
	}
})

// useShared chooses the shared cluster: the engine, the nodes of examples/cluster.yaml, and Berth
// installed with exactly these Helm flags. A spec may change the release, and must undo all else.
func useShared(ctx context.Context, helmFlags ...string) {
	GinkgoHelper()
	if shared.cluster == nil {
		options := localcluster.Options{Engine: engine, AuditLog: true}
		if engine == localcluster.Kyverno {
			options.EngineFlags = localcluster.KyvernoCoversKubeSystem
		}
		shared.cluster = must(localcluster.Start(ctx, options))
		Expect(shared.cluster.AddFile(ctx, localcluster.ExampleCluster)).To(Succeed())
	}
	cluster = shared.cluster
	if shared.revision == "" || shared.revision != revision(ctx) || !slices.Equal(shared.flags, helmFlags) {
		install(ctx, helmFlags...)
		shared.flags, shared.revision = helmFlags, revision(ctx)
	}
}

// useOwn starts and chooses a cluster with no nodes and no Berth. It lasts as long as the calling
// spec or, from BeforeAll, its container.
func useOwn(ctx context.Context, options localcluster.Options) {
	GinkgoHelper()
	cluster = must(localcluster.Start(ctx, options))
	DeferCleanup(cluster.Stop)
}

// install installs or upgrades Berth with exactly these Helm flags.
func install(ctx context.Context, helmFlags ...string) {
	GinkgoHelper()
	must(cluster.InstallBerth(ctx, helmFlags...))
}

// revision identifies the deployed revision of Berth's release. It is empty if there is none.
func revision(ctx context.Context) types.UID {
	GinkgoHelper()
	var secrets corev1.SecretList
	deployed := client.MatchingLabels{"owner": "helm", "name": localcluster.Release, "status": "deployed"}
	Expect(cluster.Client.List(ctx, &secrets, client.InNamespace(localcluster.Namespace), deployed)).To(Succeed())
	if len(secrets.Items) == 0 {
		return ""
	}
	return secrets.Items[0].UID
}

// onlyOn skips the spec on other engines.
func onlyOn(engines ...localcluster.Engine) {
	if !slices.Contains(engines, engine) {
		Skip("not for " + string(engine))
	}
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}
