package addons

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// templateOwner is the part of a Deployment or DaemonSet that describes its pods.
type templateOwner struct {
	Spec struct {
		Replicas *int32 `json:"replicas,omitempty"`
		Template struct {
			Spec corev1.PodSpec `json:"spec"`
		} `json:"template"`
	} `json:"spec"`
}

// redact keeps the replicas, the placement, the images without their registry, the feature gates and the named variables.
func (o *templateOwner) redact(variables ...string) *templateOwner {
	var kept templateOwner
	kept.Spec.Replicas = o.Spec.Replicas
	from, to := &o.Spec.Template.Spec, &kept.Spec.Template.Spec
	to.NodeSelector, to.Affinity = from.NodeSelector, from.Affinity
	for _, container := range from.Containers {
		image := container.Image
		if registry, rest, ok := strings.Cut(image, "/"); ok && strings.ContainsAny(registry, ".:") {
			image = rest
		}
		var args []string
		if gates, ok := flagValue(&container, featureGatesFlag); ok {
			args = []string{"--" + featureGatesFlag + "=" + gates}
		}
		to.Containers = append(to.Containers, corev1.Container{
			Name:    container.Name,
			Image:   image,
			Args:    args,
			EnvFrom: container.EnvFrom,
			Env: slices.DeleteFunc(slices.Clone(container.Env), func(v corev1.EnvVar) bool {
				return !slices.Contains(variables, v.Name)
			}),
		})
	}
	return &kept
}

// splitImage drops the digest, and tells a tag from a registry's port.
func splitImage(image string) (repository, tag string) {
	image, _, _ = strings.Cut(image, "@")
	if i := strings.LastIndexByte(image, ':'); i > strings.LastIndexByte(image, '/') {
		return image[:i], image[i+1:]
	}
	return image, ""
}
