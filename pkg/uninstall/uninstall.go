// Package uninstall takes Berth out of a cluster, without stranding a workload that requests one of
// the resources that Berth published.
package uninstall

import (
	"context"
	"errors"
	"fmt"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-dev/berth/pkg/api/v1alpha1"
	"github.com/berth-dev/berth/pkg/cluster"
	"github.com/berth-dev/berth/pkg/install/retry"
	"github.com/berth-dev/berth/pkg/policyreport"
)

const leaseName = "berth-syncer"

var (
	// ErrInstalled means that policies could still add requests, or the syncer publish again.
	ErrInstalled = errors.New("the cluster still has Berth's settings: run `helm uninstall` first, or delete what you applied")

	crdKind    = schema.GroupVersionKind{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"}
	syncerPods = client.MatchingLabels{"app.kubernetes.io/name": "berth", "app.kubernetes.io/component": "syncer"}
)

// Uninstaller removes Berth from one cluster.
type Uninstaller struct {
	// AsHook is set in the chart's last hook, which leaves its own objects to Helm.
	AsHook bool

	config    *rest.Config
	client    client.Client
	clientset kubernetes.Interface
	progress  retry.Progress
}

// New connects to a cluster. Progress is told what a step is waiting for.
func New(config *rest.Config, progress retry.Progress) (*Uninstaller, error) {
	generic, err := client.New(config, client.Options{})
	if err != nil {
		return nil, err
	}
	clientset, err := cluster.Client(config)
	if err != nil {
		return nil, err
	}
	return &Uninstaller{config: config, client: generic, clientset: clientset, progress: progress}, nil
}

// Plan is what finishing an uninstall does to nodes.
type Plan struct {
	// Requesters are the workloads for whose sake resources stay.
	Requesters []Requester
	// Kept are the resources that stay.
	Kept []corev1.ResourceName

	nodes []*corev1.Node
}

// Nodes is the number of nodes that have something to remove.
func (p *Plan) Nodes() int { return len(p.nodes) }

// Plan looks at the cluster and changes nothing. Berth may still be installed.
func (u *Uninstaller) Plan(ctx context.Context) (*Plan, error) {
	nodes, published, err := u.markedNodes(ctx)
	if err != nil {
		return nil, err
	}
	plan := &Plan{}
	if plan.Requesters, err = u.requesters(ctx, published); err != nil {
		return nil, err
	}
	kept := sets.New[corev1.ResourceName]()
	for _, requester := range plan.Requesters {
		kept.Insert(requester.Resource)
	}
	plan.Kept = sets.List(kept)
	for _, node := range nodes {
		if marked(node, plan.Kept) {
			plan.nodes = append(plan.nodes, node)
		}
	}
	return plan, nil
}

// Finish removes all that an uninstalled Berth has left, but for the resources that workloads still
// request. It waits for the syncer to exit, and can be run any number of times.
func (u *Uninstaller) Finish(ctx context.Context) (*Plan, error) {
	switch guardrails, err := u.guardrails(ctx); {
	case err != nil:
		return nil, err
	case guardrails != nil && guardrails.DeletionTimestamp == nil:
		return nil, ErrInstalled
	}
	if err := retry.Until(ctx, u.progress, u.syncerStopped); err != nil {
		return nil, err
	}
	plan, err := u.Plan(ctx)
	if err != nil {
		return nil, err
	}
	return plan, errors.Join(
		u.withdraw(ctx, plan),
		u.deleteReports(ctx),
		u.deleteLeases(ctx),
		u.deleteLeftovers(ctx),
		u.delete(ctx, named(crdKind, v1alpha1.Resource+"."+v1alpha1.GroupVersion.Group)),
	)
}

// guardrails returns the metadata of the settings object, or nil if there is none.
func (u *Uninstaller) guardrails(ctx context.Context) (*metav1.PartialObjectMetadata, error) {
	object := named(v1alpha1.GroupVersion.WithKind(v1alpha1.Kind), v1alpha1.Name)
	switch err := u.client.Get(ctx, client.ObjectKeyFromObject(object), object); {
	case err == nil:
		return object, nil
	case gone(err):
		return nil, nil
	default:
		return nil, fmt.Errorf("reading the settings: %w", err)
	}
}

func (u *Uninstaller) syncerStopped(ctx context.Context) error {
	var pods corev1.PodList
	if err := u.client.List(ctx, &pods, syncerPods); err != nil {
		return fmt.Errorf("listing the syncer's pods: %w", err)
	}
	for _, pod := range pods.Items {
		// A pod outlives its grace period only on a node that is lost.
		overdue := pod.DeletionTimestamp != nil && pod.DeletionTimestamp.Time.Before(time.Now())
		if !overdue && !ended(&pod) {
			return fmt.Errorf("the syncer still runs, as %s/%s, and would publish again", pod.Namespace, pod.Name)
		}
	}
	return nil
}

func (u *Uninstaller) deleteReports(ctx context.Context) error {
	publisher, err := policyreport.NewPublisher(u.config)
	if errors.Is(err, policyreport.ErrNotServed) {
		return nil
	}
	if err == nil {
		_, err = publisher.Publish(ctx, nil)
	}
	if err != nil {
		return fmt.Errorf("deleting the audit's reports: %w", err)
	}
	return nil
}

// deleteLeases looks in every namespace, since nothing says any more which one was Berth's.
func (u *Uninstaller) deleteLeases(ctx context.Context) error {
	var leases coordinationv1.LeaseList
	if err := u.client.List(ctx, &leases, client.MatchingFields{metav1.ObjectNameField: leaseName}); err != nil {
		return fmt.Errorf("finding the syncer's lease: %w", err)
	}
	for _, lease := range leases.Items {
		if err := u.delete(ctx, &lease); err != nil {
			return err
		}
	}
	return nil
}

func (u *Uninstaller) delete(ctx context.Context, object client.Object) error {
	if err := u.client.Delete(ctx, object, client.PropagationPolicy(metav1.DeletePropagationBackground)); !gone(err) {
		return fmt.Errorf("deleting %s: %w", object.GetName(), err)
	}
	return nil
}

func named(kind schema.GroupVersionKind, name string) *metav1.PartialObjectMetadata {
	object := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: name}}
	object.SetGroupVersionKind(kind)
	return object
}

// gone is true if a request succeeded, or found that its object or the object's kind does not exist.
func gone(err error) bool {
	return err == nil || apierrors.IsNotFound(err) || meta.IsNoMatchError(err)
}
