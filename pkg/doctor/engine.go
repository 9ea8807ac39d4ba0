package doctor

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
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
	// field, if set, tells those versions from older ones that serve the same APIs.
	field apiField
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

type apiField struct{ groupVersion, name string }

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
	served := metav1.ExtractGroupVersions(groups)
	for _, api := range e.engine.needs {
		if !slices.Contains(served, api) {
			return fail(EngineTooOld, "%s is too old: the cluster does not serve %s", e.engine.title, api).
				remedy("upgrade to %s or later, CRDs included", e.engine.oldest), nil
		}
	}
	switch lacks, err := e.lacks(e.engine.field); {
	case err != nil:
		return Result{}, fmt.Errorf("reading the schema of %s: %w", e.engine.field.groupVersion, err)
	case lacks:
		return fail(EngineTooOld, "%s is too old: %s has no field %s", e.engine.title, e.engine.field.groupVersion, e.engine.field.name).
			remedy("upgrade to %s or later, CRDs included", e.engine.oldest), nil
	}
	return pass("the cluster serves the APIs of %s", e.engine.title), nil
}

// lacks asks the OpenAPI documents, which anyone may read, and not the CRDs.
func (c connection) lacks(field apiField) (bool, error) {
	if field.name == "" {
		return false, nil
	}
	paths, err := c.discovery.OpenAPIV3().Paths()
	document, published := paths["apis/"+field.groupVersion]
	if !published {
		return false, err
	}
	text, err := document.Schema(runtime.ContentTypeJSON)
	return !bytes.Contains(text, []byte(strconv.Quote(field.name))), err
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
