// Package localcluster runs a real Kubernetes control plane, a real policy engine and Berth's real
// chart as local processes, for the demo, the end-to-end tests and the benchmarks.
//
// Nodes are plain objects. A stand-in for their kubelets runs the pods of Berth and of the engines,
// and reports every other pod as running. Everything listens on loopback addresses of its own, so
// clusters can run side by side. It needs Linux, `make build` and `make tools`.
package localcluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/go-logr/logr"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/berth-dev/berth/pkg/api/v1alpha1"
)

// Options choose what a cluster runs. The zero value is a whole control plane with no engine.
type Options struct {
	// Engine is installed from its own chart before Start returns.
	Engine Engine
	// EngineFlags are further Helm flags for that chart.
	EngineFlags []string
	// AuditLog has the API server log what service accounts ask of it, and all in the namespace audited, to Cluster.AuditLog.
	AuditLog bool
	// MutatingPolicies serves MutatingAdmissionPolicy on 1.34, where it is a beta behind a gate.
	MutatingPolicies bool
	// APIServerFlags are added to the API server's.
	APIServerFlags []string
	// APIOnly starts nothing but etcd and the API server.
	APIOnly bool
	// IdleWorkloads leaves the status of pods alone, but for Berth's and the engine's.
	IdleWorkloads bool
	// Intercept, if set, stands between Berth's pods and the API server.
	Intercept func(apiServer http.Handler) http.Handler
}

// Cluster is a running cluster. Its clients have an administrator's rights and no rate limit.
type Cluster struct {
	Config     *rest.Config
	Client     client.WithWatch
	Clientset  kubernetes.Interface
	Kubeconfig string

	// Root is the checkout, and Dir the temporary folder that holds the cluster's data and logs.
	Root, Dir string
	// AuditLog is the path of the API server's audit log, which has one JSON event a line.
	AuditLog string

	Etcd, APIServer, Scheduler, ControllerManager *Process

	options  Options
	ip       string
	identity identity
	network  *network
	kubelet  *kubelet
	cleanups []func()
}

// Start starts a cluster with no nodes. The context bounds only the start: call Stop to end the
// cluster. If the calling process dies first, Linux kills every process of the cluster.
func Start(ctx context.Context, options Options) (*Cluster, error) {
	root, err := findRoot()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "berth-cluster-")
	if err != nil {
		return nil, fmt.Errorf("making the cluster's folder: %w", err)
	}
	log.SetLogger(logr.Discard())

	c := &Cluster{Root: root, Dir: dir, options: options, ip: loopbackIP()}
	c.onStop(func() { _ = os.RemoveAll(dir) })
	if err := c.start(ctx); err != nil {
		c.Stop()
		return nil, err
	}
	return c, nil
}

func (c *Cluster) start(ctx context.Context) error {
	if err := os.Mkdir(c.path("logs"), 0o700); err != nil {
		return fmt.Errorf("making the log folder: %w", err)
	}
	if err := c.startAPI(ctx); err != nil {
		return err
	}
	if c.options.APIOnly {
		return nil
	}
	if err := c.startControllers(); err != nil {
		return err
	}
	if err := c.startNodeAgents(ctx); err != nil {
		return err
	}
	if err := c.awaitNamespace(ctx, "default"); err != nil {
		return err
	}
	return c.InstallEngine(ctx, c.options.Engine, c.options.EngineFlags...)
}

// startNodeAgents starts the stand-ins for what runs on a real cluster's nodes.
func (c *Cluster) startNodeAgents(startCtx context.Context) error {
	// Cleanups run backwards: the context ends first, and then the pods are waited for.
	var running sync.WaitGroup
	c.onStop(running.Wait)
	ctx := c.background(startCtx)
	factory := informers.NewSharedInformerFactory(c.Clientset, 0)

	var err error
	if c.kubelet, err = startKubelet(ctx, c, factory, &running); err != nil {
		return err
	}
	if err := startProvisioner(ctx, c.Clientset, factory); err != nil {
		return err
	}
	c.network.route(factory.Core().V1().Services().Lister(), c.kubelet)

	factory.StartWithContext(ctx)
	return factory.WaitForCacheSyncWithContext(startCtx).AsError()
}

// background returns a context that lasts as long as the cluster.
func (c *Cluster) background(ctx context.Context) context.Context {
	// Informers complain while the API server restarts, which tests have it do on purpose.
	ctx, cancel := context.WithCancel(klog.NewContext(context.WithoutCancel(ctx), logr.Discard()))
	c.onStop(cancel)
	return ctx
}

func (c *Cluster) connect() error {
	scheme := runtime.NewScheme()
	err := errors.Join(clientgoscheme.AddToScheme(scheme), apiextensionsv1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme))
	if err != nil {
		return fmt.Errorf("building the scheme: %w", err)
	}
	if c.Client, err = client.NewWithWatch(c.Config, client.Options{Scheme: scheme}); err != nil {
		return fmt.Errorf("making a client: %w", err)
	}
	config := rest.CopyConfig(c.Config)
	config.ContentType = runtime.ContentTypeProtobuf
	if c.Clientset, err = kubernetes.NewForConfig(config); err != nil {
		return fmt.Errorf("making a clientset: %w", err)
	}
	return nil
}

// Stop ends every process of the cluster and removes its folder.
func (c *Cluster) Stop() {
	for _, cleanup := range slices.Backward(c.cleanups) {
		cleanup()
	}
	c.cleanups = nil
}

func (c *Cluster) onStop(cleanup func()) { c.cleanups = append(c.cleanups, cleanup) }

func (c *Cluster) path(elements ...string) string {
	return filepath.Join(c.Dir, filepath.Join(elements...))
}
