package capacity

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/fields"
	resourcehelper "k8s.io/component-helpers/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/berth-dev/berth/pkg/capacity"
)

const (
	// bindingTime is how long the scheduler is given to bind a pod that it has already placed.
	bindingTime = 2 * time.Second
	// surveyFrom is the number of bare nodes from which one list of all pods beats a list for each.
	surveyFrom = 100
	pageSize   = 500
)

// survey serves a first install, where every node needs a look at its pods. The scheduler binds no
// requester to a node that lacks the resource, so an answer holds for as long as the node is unchanged.
type survey struct {
	once sync.Once
	// answers holds an answer by node name, until it is used.
	answers sync.Map
}

type answer struct {
	resourceVersion string
	requests        corev1.ResourceList
}

// placed returns the extended resources that the node's pods request, and those that the scheduler
// has set aside there for pods that it will bind later, as when a volume is still being provisioned.
// It names the node in such a pod from Kubernetes 1.35. The kubelet would fail one that no longer fits.
func (c *Controller) placed(ctx context.Context, calculator *capacity.Calculator, node *corev1.Node) (corev1.ResourceList, error) {
	offered := corev1.ResourceList{}
	for _, driver := range calculator.Settings.AllDrivers() {
		if quantity := node.Status.Allocatable[corev1.ResourceName(driver.Resource)]; quantity.Sign() > 0 {
			offered[corev1.ResourceName(driver.Resource)] = quantity
		}
	}
	if len(offered) == 0 {
		return c.bound(ctx, calculator, node)
	}
	// In this order, a pod that is bound between the two lists is not missed.
	nominated, err := c.requests(ctx, fields.SelectorFromSet(fields.Set{"spec.nodeName": "", "status.nominatedNodeName": node.Name}))
	if err != nil {
		return nil, err
	}
	bound, err := c.bound(ctx, calculator, node)
	if err != nil {
		return nil, err
	}
	placed := corev1.ResourceList{}
	maps.Copy(placed, bound)
	for name, offer := range offered {
		// A pod that preempts others is nominated too, and must not raise the value.
		have, coming := bound[name], nominated[""][name]
		placed[name] = *resource.NewQuantity(max(have.Value(), min(offer.Value(), have.Value()+coming.Value())), resource.DecimalSI)
	}
	return placed, nil
}

// bound returns the extended resources that the node's pods request.
func (c *Controller) bound(ctx context.Context, calculator *capacity.Calculator, node *corev1.Node) (corev1.ResourceList, error) {
	c.survey.once.Do(func() {
		if err := c.takeSurvey(ctx, calculator); err != nil {
			log.FromContext(ctx).Error(err, "Listing all pods failed, so they will be listed by node")
		}
	})
	if stored, ok := c.survey.answers.LoadAndDelete(node.Name); ok && stored.(answer).resourceVersion == node.ResourceVersion {
		return stored.(answer).requests, nil
	}
	requests, err := c.requests(ctx, fields.OneTermEqualSelector("spec.nodeName", node.Name))
	return requests[node.Name], err
}

func (c *Controller) takeSurvey(ctx context.Context, calculator *capacity.Calculator) error {
	var nodes corev1.NodeList
	if err := c.Client.List(ctx, &nodes, client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	bare := map[string]string{}
	for i := range nodes.Items {
		node := &nodes.Items[i]
		results, err := c.results(ctx, calculator, node)
		if err != nil {
			return err
		}
		advertised := func(result capacity.Result) bool { _, ok := node.Status.Capacity[result.Resource]; return ok }
		if len(results) > 0 && !slices.ContainsFunc(results, advertised) {
			bare[node.Name] = node.ResourceVersion
		}
	}
	if len(bare) < surveyFrom {
		return nil
	}
	requests, err := c.requests(ctx, fields.OneTermNotEqualSelector("spec.nodeName", ""))
	if err != nil {
		return err
	}
	for name, resourceVersion := range bare {
		c.survey.answers.Store(name, answer{resourceVersion, requests[name]})
	}
	return nil
}

// requests sums, by node, the extended resources of the selected pods that have not ended.
func (c *Controller) requests(ctx context.Context, selector fields.Selector) (map[string]corev1.ResourceList, error) {
	options := &client.ListOptions{Limit: pageSize, FieldSelector: fields.AndSelectors(selector,
		fields.OneTermNotEqualSelector("status.phase", string(corev1.PodSucceeded)),
		fields.OneTermNotEqualSelector("status.phase", string(corev1.PodFailed)))}
	byNode := map[string]corev1.ResourceList{}
	for {
		var page corev1.PodList
		if err := c.Live.List(ctx, &page, options); err != nil {
			return nil, fmt.Errorf("listing pods: %w", err)
		}
		for i := range page.Items {
			add(byNode, &page.Items[i])
		}
		if options.Continue = page.Continue; options.Continue == "" {
			return byNode, nil
		}
	}
}

func add(byNode map[string]corev1.ResourceList, pod *corev1.Pod) {
	node := pod.Spec.NodeName
	for name, quantity := range resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{}) {
		if !strings.Contains(string(name), "/") {
			continue
		}
		if byNode[node] == nil {
			byNode[node] = corev1.ResourceList{}
		}
		quantity.Add(byNode[node][name])
		byNode[node][name] = quantity
	}
}
