package localcluster

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

// AddCRDs creates the CRDs in the files that match a pattern, one to a file, and returns once they
// are served. Those that exist are left as they are.
func (c *Cluster) AddCRDs(ctx context.Context, pattern string) error {
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		return fmt.Errorf("no file matches %s (has `make tools` run?)", pattern)
	}
	var crds []*apiextensionsv1.CustomResourceDefinition
	for _, path := range paths {
		crd, err := readCRD(path)
		if err != nil {
			return fmt.Errorf("reading %s: %w", path, err)
		}
		if err := c.Client.Create(ctx, crd); client.IgnoreAlreadyExists(err) != nil {
			return fmt.Errorf("creating %s: %w", crd.Name, err)
		}
		crds = append(crds, crd)
	}
	return Await(ctx, "CRDs", func(ctx context.Context) error {
		for ; len(crds) > 0; crds = crds[1:] {
			if err := c.Client.Get(ctx, client.ObjectKeyFromObject(crds[0]), crds[0]); err != nil {
				return err
			}
			if !apihelpers.IsCRDConditionTrue(crds[0], apiextensionsv1.Established) {
				return fmt.Errorf("%s is not established", crds[0].Name)
			}
		}
		return nil
	})
}

// BareCRD defines a cluster-scoped kind that has no fields.
func BareCRD(group, version, kind, plural string) *apiextensionsv1.CustomResourceDefinition {
	return &apiextensionsv1.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{Name: plural + "." + group},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: group, Scope: apiextensionsv1.ClusterScoped,
			Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: kind, Plural: plural},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
				Name: version, Served: true, Storage: true,
				Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object"}},
			}},
		},
	}
}

func readCRD(path string) (*apiextensionsv1.CustomResourceDefinition, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	crd := &apiextensionsv1.CustomResourceDefinition{}
	if err := yaml.Unmarshal(data, crd); err != nil {
		return nil, err
	}
	for _, version := range crd.Spec.Versions {
		dropDescriptions(version.Schema.OpenAPIV3Schema)
	}
	return crd, nil
}

// dropDescriptions removes most of Kyverno's 6 MB of CRDs, and nothing that affects behaviour.
func dropDescriptions(schema *apiextensionsv1.JSONSchemaProps) {
	schema.Description = ""
	for name, property := range schema.Properties {
		dropDescriptions(&property)
		schema.Properties[name] = property
	}
	if schema.Items != nil && schema.Items.Schema != nil {
		dropDescriptions(schema.Items.Schema)
	}
}
