// Package syncer wires the controllers and the webhook into one process.
package syncer

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/dynamic"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	runtimeconfig "sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/berth-dev/berth/pkg/api/v1alpha1"
	"github.com/berth-dev/berth/pkg/controllers/capacity"
	"github.com/berth-dev/berth/pkg/controllers/facts"
	"github.com/berth-dev/berth/pkg/controllers/fargate"
	"github.com/berth-dev/berth/pkg/controllers/settings"
	"github.com/berth-dev/berth/pkg/metrics"
)

// The names that the chart gives its objects.
const (
	leaseName         = "berth-syncer"
	secretName        = "berth-webhook-tls" //nolint:gosec // A name, not a credential.
	serviceName       = "berth-webhook"
	configurationName = "berth"
)

const renewDeadline = 10 * time.Second

// Run runs the syncer until the context ends or the lease is lost. The process must then exit,
// since the lease is released.
func Run(ctx context.Context, config *rest.Config, options Options) error {
	if err := options.validate(); err != nil {
		return err
	}
	mgr, err := newManager(config, &options)
	if err != nil {
		return fmt.Errorf("connecting to the cluster: %w", err)
	}
	if err := addControllers(ctx, mgr, &options); err != nil {
		return err
	}
	if options.WebhookAddress != off {
		if err := addWebhook(ctx, mgr, &options); err != nil {
			return fmt.Errorf("setting up the webhook: %w", err)
		}
	}
	if err := errors.Join(mgr.AddHealthzCheck("ping", healthz.Ping), mgr.AddReadyzCheck("cache", synced(mgr))); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

func newManager(config *rest.Config, options *Options) (manager.Manager, error) {
	// Inside a cluster, compressing a list costs the API server more than sending it.
	config = rest.CopyConfig(config)
	config.DisableCompression = true
	scheme := runtime.NewScheme()
	cache, err := cacheOptions(options.Namespace)
	if err := errors.Join(err, clientscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	// The manager's own lock records events, which would take a right that nothing else needs.
	host, _ := os.Hostname()
	identity := resourcelock.ResourceLockConfig{Identity: host + "_" + string(uuid.NewUUID())}
	lock, err := resourcelock.NewFromKubeconfig(resourcelock.LeasesResourceLock, options.Namespace, leaseName, identity, config, renewDeadline)
	if err != nil {
		return nil, err
	}
	return manager.New(config, manager.Options{
		Scheme:                 scheme,
		Cache:                  cache,
		Metrics:                metricsserver.Options{BindAddress: options.MetricsAddress},
		HealthProbeBindAddress: options.HealthAddress,
		PprofBindAddress:       options.PprofAddress,
		// Run can be called again in one process, under the same controller names.
		Controller: runtimeconfig.Controller{SkipNameValidation: new(true)},

		LeaderElection:                      options.LeaderElect,
		LeaderElectionID:                    leaseName,
		LeaderElectionResourceLockInterface: lock,
		LeaderElectionReleaseOnCancel:       true,
		RenewDeadline:                       new(renewDeadline),
	})
}

func addControllers(ctx context.Context, mgr manager.Manager, options *Options) error {
	cached, live := mgr.GetClient(), mgr.GetAPIReader()
	source, err := settings.NewSource(ctx, mgr.GetCache(), options.RestoreFrom != "")
	if err != nil {
		return err
	}
	anyKind, err := dynamic.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return err
	}
	if options.RestoreFrom != "" {
		key := client.ObjectKey{Namespace: options.Namespace, Name: options.RestoreFrom}
		err = (&settings.Restorer{Client: cached, Live: live, Source: source, Copy: key}).Register(mgr)
	}
	events := mgr.GetEventRecorder("berth.dev/syncer")
	return errors.Join(err,
		(&capacity.Controller{Client: cached, Live: live, Settings: source, Events: events, Interval: options.PollInterval}).Register(mgr),
		(&facts.Controller{Client: cached, Dynamic: anyKind, TTL: options.FactsTTL, Interval: options.PollInterval}).Register(mgr),
		(&fargate.Controller{Client: cached, Live: live, Settings: source}).Register(ctx, mgr),
		mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
			metrics.Leader.Set(1)
			<-ctx.Done()
			metrics.Leader.Set(0)
			return nil
		})),
	)
}

// synced stays true. A replica that takes the lease starts further caches, which its webhook does
// not need, and it may be the only one left to serve that.
func synced(mgr manager.Manager) healthz.Checker {
	var ready atomic.Bool
	return func(request *http.Request) error {
		if ready.Load() {
			return nil
		}
		ctx, cancel := context.WithTimeout(request.Context(), time.Second)
		defer cancel()
		if !mgr.GetCache().WaitForCacheSync(ctx) {
			return errors.New("the caches have not synced")
		}
		ready.Store(true)
		return nil
	}
}
