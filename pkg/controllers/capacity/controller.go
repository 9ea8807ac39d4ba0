// Package capacity keeps each node's attachment capacity published.
package capacity

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/berth-dev/berth/pkg/addons"
	"github.com/berth-dev/berth/pkg/api/v1alpha1"
	"github.com/berth-dev/berth/pkg/capacity"
	"github.com/berth-dev/berth/pkg/controllers"
	"github.com/berth-dev/berth/pkg/controllers/settings"
	"github.com/berth-dev/berth/pkg/metrics"
	"github.com/berth-dev/berth/pkg/publish"
)

const workers = 16

// VPCCNIKey names the DaemonSet whose settings decide how many interfaces a node attaches.
var VPCCNIKey = client.ObjectKey{Namespace: metav1.NamespaceSystem, Name: addons.VPCCNIName}

// Controller reconciles one node at a time.
type Controller struct {
	Client   client.Client
	Live     client.Reader
	Settings *settings.Source
	Events   events.EventRecorder
	// Interval is the time between two looks at the pods of a node that is held above its capacity.
	Interval time.Duration

	survey survey
	// memory holds a *memory by node name. Only one worker at a time has a given node.
	memory sync.Map
}

// memory is what a node's object cannot say. Losing it costs a repeated event or a skipped look.
type memory struct {
	// recheckAt is set after a value was lowered: the scheduler may have bound one more pod by the old one.
	recheckAt time.Time
	// tookOverAt paces the contest with a publisher that is still running.
	tookOverAt time.Time
	warnings   []warning
}

// Register adds the controller to a manager.
func (c *Controller) Register(mgr manager.Manager) error {
	for _, action := range publish.Actions {
		metrics.CapacityWrites.WithLabelValues(string(action))
	}
	return builder.ControllerManagedBy(mgr).Named("capacity").
		For(&corev1.Node{}, builder.WithPredicates(controllers.NodeChanged)).
		Watches(&storagev1.CSINode{}, &handler.EnqueueRequestForObject{}).
		Watches(&v1alpha1.ClusterGuardrails{}, controllers.EachNode(c.Client), builder.WithPredicates(settings.Changed)).
		Watches(&appsv1.DaemonSet{}, controllers.EachNode(c.Client), builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		WithOptions(controllers.Options(workers)).
		Complete(c)
}

// Reconcile writes to the node only if something differs.
func (c *Controller) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	node := &corev1.Node{}
	err := c.Client.Get(ctx, request.NamespacedName, node, client.UnsafeDisableDeepCopy)
	if apierrors.IsNotFound(err) {
		c.memory.Delete(request.Name)
		metrics.Nodes.Observe(request.Name, nil, nil)
		return reconcile.Result{}, nil
	} else if err != nil {
		return reconcile.Result{}, err
	}
	calculator, err := c.calculator(ctx)
	if calculator == nil {
		return reconcile.Result{}, err
	}
	stored, _ := c.memory.LoadOrStore(node.Name, &memory{})
	again, err := c.sync(ctx, node, calculator, stored.(*memory))
	if client.IgnoreNotFound(err) != nil {
		return reconcile.Result{}, fmt.Errorf("publishing capacity: %w", err)
	}
	return reconcile.Result{RequeueAfter: again}, nil
}

// errContested means that the node was taken over too recently to do so again.
var errContested = errors.New("another publisher keeps writing")

// sync returns how soon to look again, or zero.
func (c *Controller) sync(ctx context.Context, node *corev1.Node, calculator *capacity.Calculator, m *memory) (time.Duration, error) {
	var (
		results []capacity.Result
		changes []publish.Change
		after   *corev1.Node
	)
	now := time.Now()
	recheck := !m.recheckAt.IsZero() && now.After(m.recheckAt)
	takesOver := func(change publish.Change) bool { return change.Action == publish.ActionTakeOver }
	_, err := publish.Update(ctx, c.Client, c.Live, node, func(node *corev1.Node) (err error) {
		if results, err = c.results(ctx, calculator, node); err != nil {
			return err
		}
		after = node
		changes, err = publish.Capacity(node, results, publish.Options{
			TakeOver: calculator.Settings.TakeOver,
			Recheck:  recheck,
			Bound:    sync.OnceValues(func() (corev1.ResourceList, error) { return c.placed(ctx, calculator, node) }),
		})
		if slices.ContainsFunc(changes, takesOver) && now.Sub(m.tookOverAt) < c.Interval {
			return errContested
		}
		return err
	})
	if errors.Is(err, errContested) {
		return c.Interval - now.Sub(m.tookOverAt), nil
	} else if err != nil {
		return 0, err
	}

	if recheck {
		m.recheckAt = time.Time{}
	}
	for _, change := range changes {
		if takesOver(change) {
			m.tookOverAt = now
		}
		if change.To < change.From {
			m.recheckAt = time.Now().Add(bindingTime)
		}
	}
	switch states := c.report(ctx, after, results, changes, m); {
	case !m.recheckAt.IsZero():
		return max(time.Until(m.recheckAt), time.Millisecond), nil
	case slices.Contains(states, publish.Held):
		return c.Interval, nil
	}
	return 0, nil
}

// calculator is nil while nodes must be left alone.
func (c *Controller) calculator(ctx context.Context) (*capacity.Calculator, error) {
	current, err := c.Settings.ForNodes(ctx)
	if current == nil {
		return nil, err
	}
	var cni appsv1.DaemonSet
	if err := c.Client.Get(ctx, VPCCNIKey, &cni, client.UnsafeDisableDeepCopy); client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("reading the VPC CNI's settings: %w", err)
	}
	return &capacity.Calculator{Settings: current.Attachments, VPCCNI: addons.ReadVPCCNI(&cni.Spec.Template.Spec)}, nil
}

func (c *Controller) results(ctx context.Context, calculator *capacity.Calculator, node *corev1.Node) ([]capacity.Result, error) {
	var csiNode storagev1.CSINode
	switch err := c.Client.Get(ctx, client.ObjectKeyFromObject(node), &csiNode, client.UnsafeDisableDeepCopy); {
	case apierrors.IsNotFound(err):
		return calculator.Node(node, nil), nil
	case err != nil:
		return nil, fmt.Errorf("reading the CSINode: %w", err)
	}
	return calculator.Node(node, &csiNode), nil
}
