package addons

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// environment reads a container's variables. Like the add-ons, it takes a value that it cannot parse as unset.
type environment struct{ *corev1.Container }

// lookup returns the last variable of the name, which is the one that the container gets.
func (e environment) lookup(name string) (corev1.EnvVar, bool) {
	for _, variable := range slices.Backward(e.Env) {
		if variable.Name == name {
			return variable, true
		}
	}
	return corev1.EnvVar{}, false
}

// hides reports whether the variable may come from another object.
func (e environment) hides(name string) bool {
	variable, set := e.lookup(name)
	return variable.ValueFrom != nil || !set && len(e.EnvFrom) > 0
}

func (e environment) enabled(name string, byDefault bool) bool {
	variable, _ := e.lookup(name)
	if on, err := strconv.ParseBool(variable.Value); err == nil {
		return on
	}
	return byDefault
}

func (e environment) count(name string) int64 {
	variable, _ := e.lookup(name)
	n, _ := strconv.ParseInt(variable.Value, 10, 32)
	return max(n, 0)
}

// flagValue returns the last value that a container's command line gives a flag of Go's flag package.
func flagValue(container *corev1.Container, name string) (value string, found bool) {
	words := slices.Concat(container.Command, container.Args)
	for i, word := range words {
		switch flag, rest, joined := strings.Cut(word, "="); {
		case flag != "-"+name && flag != "--"+name:
		case joined:
			value, found = rest, true
		case i+1 < len(words):
			value, found = words[i+1], true
		}
	}
	return value, found
}
