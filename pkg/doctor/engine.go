package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// engine is what differs between Gatekeeper, Kyverno and native policies.
type engine struct {
	name, title string
	// group is served by every version of the engine, and needs by those that Berth runs on.
	group string
	needs []string
	// tooOld, if set, says what shows a version that serves those APIs to be too old all the same.
	tooOld func(connection) (string, error)
	// oldest is the first version that Berth's policies can run on.
	oldest string

	// policies maps the name of each policy that the engine has been given to why it is not loaded,
	// or to nothing if it is.
	policies func(context.Context, connection) (map[string]string, error)
	// accounts selects the engine's service accounts, which need the rights.
	accounts string
	isOwn    func(metav1.ObjectMeta) bool
	rights   []authorizationv1.ResourceAttributes

	// unsynced is the cause when the engine's copy of the settings is missing or old.
	unsynced Cause
	remedies map[Cause]string
}

// engines is in the order of preference for a cluster that does not say which it uses.
var engines = []engine{gatekeeper, kyverno, native}

// Engines lists the values of Options.Engine.
func Engines() []string {
	var names []string
	for _, e := range engines {
		names = append(names, e.name)
	}
	return names
}

// chooseEngine takes the named engine, or else the first that is served, and checks its version.
func (e *exam) chooseEngine(name string) (Result, error) {
	groups, err := e.discovery.ServerGroups()
	if err != nil {
		return Result{}, fmt.Errorf("listing the cluster's APIs: %w", err)
	}
	present := func(candidate engine) bool {
		return slices.ContainsFunc(groups.Groups, func(g metav1.APIGroup) bool { return g.Name == candidate.group })
	}
	i := slices.IndexFunc(engines, func(candidate engine) bool { return candidate.name == name || name == "" && present(candidate) })
	if i < 0 {
		return Result{}, fmt.Errorf("unknown engine %q: choose one of %s", name, strings.Join(Engines(), ", "))
	}
	e.engine = engines[i]

	if !present(e.engine) {
		return fail(EngineMissing, "%s is not installed: the cluster does not serve %s", e.engine.title, e.engine.group).
			remedy("install %s or later and run `helm upgrade`, or set the chart's engine to native", e.engine.oldest), nil
	}
	switch sign, err := e.signOfAge(metav1.ExtractGroupVersions(groups)); {
	case err != nil:
		return Result{}, fmt.Errorf("finding the version of %s: %w", e.engine.title, err)
	case sign != "":
		return fail(EngineTooOld, "%s is too old: %s", e.engine.title, sign).remedy("upgrade to %s or later, CRDs included", e.engine.oldest), nil
	}
	return pass("the cluster serves the APIs of %s", e.engine.title), nil
}

func (e *exam) signOfAge(served []string) (string, error) {
	for _, api := range e.engine.needs {
		if !slices.Contains(served, api) {
			return "the cluster does not serve " + api, nil
		}
	}
	if e.engine.tooOld == nil {
		return "", nil
	}
	return e.engine.tooOld(e.connection)
}

// list decodes a resource's objects into T, which names the few fields that are wanted.
func list[T any](ctx context.Context, c connection, resource schema.GroupVersionResource, selector string) ([]T, error) {
	found, err := c.client.Resource(resource).List(ctx, metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return nil, err
	}
	items := make([]T, len(found.Items))
	for i, item := range found.Items {
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(item.Object, &items[i]); err != nil {
			return nil, fmt.Errorf("decoding %s %s: %w", item.GetKind(), item.GetName(), err)
		}
	}
	return items, nil
}
