package uninstall

import (
	"context"
	"errors"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-dev/berth/pkg/api/v1alpha1"
	"github.com/berth-dev/berth/pkg/install/retry"
)

// ErrNotHelm protects those who pipe `helm template` to kubectl, which runs every hook at once.
var ErrNotHelm = errors.New("this Berth was not installed by Helm, so its uninstall hook does nothing: render the chart with gitops.enabled=true")

// ParseObjects reads the names of cluster-wide objects, each written as Kind.version.group/name.
func ParseObjects(texts ...string) ([]client.Object, error) {
	objects := make([]client.Object, len(texts))
	for i, text := range texts {
		kindText, name, _ := strings.Cut(text, "/")
		kind, _ := schema.ParseKindArg(kindText)
		if kind == nil || name == "" {
			return nil, fmt.Errorf("%q is not of the form Kind.version.group/name", text)
		}
		objects[i] = named(*kind, name)
	}
	return objects, nil
}

// Stop ends injection, and deletes the given policies and webhooks in order.
func (u *Uninstaller) Stop(ctx context.Context, policies []client.Object) error {
	var guardrails *metav1.PartialObjectMetadata
	if err := retry.Until(ctx, u.progress, func(ctx context.Context) (err error) {
		guardrails, err = u.guardrails(ctx)
		return err
	}); err != nil {
		return err
	}
	if guardrails != nil && !metav1.HasAnnotation(guardrails.ObjectMeta, "meta.helm.sh/release-name") {
		return ErrNotHelm
	}
	mark := fmt.Appendf(nil, `{"metadata": {"annotations": {%q: "true"}}}`, v1alpha1.UninstallingAnnotation)
	return retry.Until(ctx, u.progress, func(ctx context.Context) error {
		if guardrails != nil {
			if err := u.client.Patch(ctx, guardrails, client.RawPatch(types.MergePatchType, mark)); !gone(err) {
				return fmt.Errorf("marking the settings: %w", err)
			}
		}
		for _, policy := range policies {
			if err := u.delete(ctx, policy); err != nil {
				return err
			}
		}
		return nil
	})
}
