package settings

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/pkg/api/v1alpha1"
	"github.com/berth-dev/berth/pkg/controllers"
	"github.com/berth-dev/berth/pkg/metrics"
)

const (
	copyKey = "clusterguardrails.yaml"
	// Whoever removes all of Berth's manifests needs a moment to reach the copy too.
	deletionGrace = 3 * time.Second
	// An installer creates the object after the syncer, and fails if it is already there.
	installGrace = 30 * time.Second
)

// Restorer recreates ClusterGuardrails from a copy in a ConfigMap. Without the object, nothing is
// fixed or denied.
type Restorer struct {
	Client client.Client
	Live   client.Reader
	Source *Source
	Copy   client.ObjectKey

	missingSince time.Time
}

// Register adds the controller to a manager.
func (r *Restorer) Register(mgr manager.Manager) error {
	return builder.ControllerManagedBy(mgr).Named("settings").
		For(&v1alpha1.ClusterGuardrails{}, builder.WithPredicates(Changed)).
		WatchesRawSource(controllers.AtStart(Key)).
		WithOptions(controllers.Options(1)).
		Complete(r)
}

// Reconcile restores the object once it has been missing for a while.
func (r *Restorer) Reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	if err := r.Client.Get(ctx, Key, &v1alpha1.ClusterGuardrails{}); !apierrors.IsNotFound(err) {
		r.missingSince = time.Time{}
		return reconcile.Result{}, err
	}
	grace := installGrace
	if last := r.Source.last.Load(); last != nil {
		if Uninstalling(last) {
			return reconcile.Result{}, nil
		}
		grace = deletionGrace
	}
	if r.missingSince.IsZero() {
		r.missingSince = time.Now()
	}
	if wait := grace - time.Since(r.missingSince); wait > 0 {
		return reconcile.Result{RequeueAfter: wait}, nil
	}
	return reconcile.Result{}, r.restore(ctx)
}

func (r *Restorer) restore(ctx context.Context) error {
	var source corev1.ConfigMap
	switch err := r.Live.Get(ctx, r.Copy, &source); {
	case apierrors.IsNotFound(err), err == nil && source.DeletionTimestamp != nil:
		log.FromContext(ctx).Info("ClusterGuardrails and its copy are both gone, so it stays deleted", "copy", r.Copy)
		return nil
	case err != nil:
		return fmt.Errorf("reading the copy of the settings: %w", err)
	}

	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(source.Data[copyKey]), object); err != nil {
		return fmt.Errorf("decoding %s in ConfigMap %s: %w", copyKey, r.Copy, err)
	}
	if object.GroupVersionKind() != v1alpha1.GroupVersion.WithKind(v1alpha1.Kind) {
		return fmt.Errorf("%s in ConfigMap %s is not a %s", copyKey, r.Copy, v1alpha1.Kind)
	}
	if err := r.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), installer(&source)); err != nil {
		return fmt.Errorf("restoring the settings: %w", err)
	}
	r.missingSince = time.Time{}
	metrics.SettingsRestores.Inc()
	log.FromContext(ctx).Info("Restored ClusterGuardrails", "copy", r.Copy)
	return nil
}

// installer names whoever applied the copy, and so the settings: Helm, Argo CD or Flux. Restored
// under another name, a field would conflict with its next apply, or stay when it is taken out.
func installer(source *corev1.ConfigMap) client.FieldOwner {
	i := slices.IndexFunc(source.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Operation == metav1.ManagedFieldsOperationApply && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(copyKey))
	})
	if i < 0 {
		return "helm"
	}
	return client.FieldOwner(source.ManagedFields[i].Manager)
}
