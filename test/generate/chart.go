package main

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/berth-dev/berth/pkg/rules/source"
	"github.com/berth-dev/berth/pkg/uninstall"
)

// chartRule tells the chart's templates about a rule.
type chartRule struct {
	Name    string `json:"name"`
	Core    bool   `json:"core"`
	Summary string `json:"summary"`
	// MayFix is the rule's part of the webhook's match condition.
	MayFix string `json:"mayFix,omitempty"`
}

// chartConditions are match conditions that the chart picks from by its values.
type chartConditions struct {
	Fixable string `json:"fixable"`
	// These hold those of Kyverno's policies by name, for settings with Fargate profiles and without.
	WithProfiles    map[string]string `json:"withProfiles"`
	WithoutProfiles map[string]string `json:"withoutProfiles"`
}

func webhookConditions(rules []source.Rule, profilesSet bool) map[string]string {
	rules = slices.Clone(rules)
	for i := range rules {
		rules[i].Variables = maps.Clone(rules[i].Variables)
		rules[i].Variables["profilesSet"] = source.NewVariable(strconv.FormatBool(profilesSet))
	}
	return map[string]string{meta(warning.name).Name: warning.condition(rules), meta(denying.name).Name: denying.condition(rules)}
}

// chart writes what the chart needs besides the engines' policies.
func chart(out files) error {
	rules, err := load("berth")
	if err != nil {
		return err
	}
	list := make([]chartRule, len(rules))
	for i, rule := range rules {
		list[i] = chartRule{Name: rule.Name, Core: rule.Core, Summary: rule.Summary}
		if hasFix(rule) {
			list[i].MayFix = rule.Variables.Inline("mayFix")
		}
	}
	out.add("rules", list, chartDir)
	out.add("conditions", chartConditions{
		Fixable: rules[0].Variables.Inline("fixTarget"), WithProfiles: webhookConditions(rules, true), WithoutProfiles: webhookConditions(rules, false),
	}, chartDir)

	out.add("leftovers", map[string][]rbacv1.PolicyRule{
		"policies": uninstall.Policies().Rights(), "everything": uninstall.Everything().Rights(),
	}, chartDir)

	// A chart can read only its own folder.
	mutators, err := filepath.Glob(filepath.Join(root, "policies/gatekeeper/*.yaml"))
	if err != nil {
		return err
	}
	for _, file := range mutators {
		text, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		var mutator any
		if err := yaml.Unmarshal(text, &mutator); err != nil {
			return err
		}
		out.add(strings.TrimSuffix(filepath.Base(file), ".yaml"), mutator, chartDir+"/gatekeeper/mutators")
	}
	return nil
}
