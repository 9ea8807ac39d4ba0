package chart

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/berth-dev/berth/pkg/api/v1alpha1"
	"github.com/berth-dev/berth/pkg/rules"
)

const gitops = "--set=gitops.enabled=true"

var _ = Describe("the output", func() {
	for _, engine := range engines {
		Context("for "+engine, func() {
			// The GitOps value shows Gatekeeper's constraints, which are otherwise inside a hook.
			plain := func(flags ...string) rendered {
				return render(append(flags, gitops, "--set=native.mutatingPolicy=v1,engine="+engine)...)
			}

			It("is the same every time, with no cluster, and names each object once", func() {
				first := must(template(everything, "--set=engine="+engine))
				Expect(template(everything, "--set=engine="+engine)).To(Equal(first))

				seen := map[string]bool{}
				for _, object := range parse(first) {
					key := object.GetKind() + "/" + object.GetNamespace() + "/" + object.GetName()
					Expect(seen).NotTo(HaveKey(key))
					seen[key] = true
					Expect(object.GetLabels()).To(HaveKeyWithValue("app.kubernetes.io/name", "berth"), key)
				}
			})

			It("reports every rule by default, and holds nothing that denies or fixes", func() {
				objects := plain()
				if engine == "native" {
					Expect(objects.names()).To(ContainElement("ValidatingAdmissionPolicyBinding/berth-audit"))
				} else {
					for _, rule := range rules.All() {
						Expect(objects.names()).To(ContainElement(HaveSuffix("/berth-" + rule.Name)))
					}
				}
				Expect(objects.names()).NotTo(ContainElement(Or(HaveSuffix("-warn"), HaveSuffix("-deny"), HavePrefix("Mutating"))))
			})

			It("warns in warn, and holds nothing that denies", func() {
				Expect(plain("--set=mode=warn").names()).To(And(ContainElement(HaveSuffix("/berth-warn")), Not(ContainElement(HaveSuffix("-deny")))))
			})

			It("denies for the core rules in enforce, and for another only by name", func() {
				objects := plain("--set=mode=enforce,rules.virtual-node.mode=enforce,rules.control-plane.mode=audit")
				Expect(objects.names()).To(ContainElements(HaveSuffix("/berth-warn"), HaveSuffix("/berth-deny")))
				// The other engines' policies read each rule's mode from the settings.
				if engine == "gatekeeper" {
					Expect(rulesOf(objects.get("BerthRule/berth-deny"))).
						To(ConsistOf("attachments", "fargate-compat", "fargate-taint", "linux-selector", "virtual-node"))
					Expect(rulesOf(objects.get("BerthRule/berth-warn"))).To(And(HaveLen(len(rules.All())-1), Not(ContainElement("control-plane"))))
				}
				Expect(objects.names()).To(ContainElement(HavePrefix("Mutating")))
				Expect(syncerOf(objects)).To(Equal(syncerOf(plain())), "a change of mode restarts no pod")
			})

			It("mutates nothing with fix off", func() {
				Expect(plain("--set=mode=enforce,fix=false").names()).NotTo(ContainElement(HavePrefix("Mutating")))
			})

			It("holds nothing that Flux would take for a variable", func() {
				Expect(template("--set=engine="+engine, everything, gitops, "--include-crds")).NotTo(ContainSubstring("${"))
			})

			It("lets the last hook delete all that it looks for, whichever engine it is rendered for", func() {
				rules := as[rbacv1.ClusterRole](render().get("ClusterRole/berth-withdraw")).Rules
				sweep := rules[len(rules)-1]
				Expect(sweep.Verbs).To(ConsistOf("delete"))
				options := []string{everything, "--set=native.mutatingPolicy=v1,rules.attachments.mode=audit,engine=" + engine}
				for _, object := range slices.Concat(render(options...), render(append(options, "--set=gatekeeper.fixer=mutators")...)) {
					Expect(object.GetLabels()).To(HaveKey("berth.dev/from-chart"), object.GetName())
					inert := []string{"Certificate", "ClusterGuardrails", "ConfigMap", "Issuer", "Secret", "Service"}
					inEveryRevision := []string{"Deployment", "PodDisruptionBudget", "PriorityClass"}
					if slices.Contains(append(inert, inEveryRevision...), object.GetKind()) {
						continue
					}
					plural, singular := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
					Expect(sweep.APIGroups).To(ContainElement(plural.Group))
					Expect(sweep.Resources).To(ContainElement(BeElementOf(plural.Resource, singular.Resource)))
					Expect(sweep.ResourceNames).To(ContainElement(object.GetName()))
				}
			})

			It("grants no wildcard, and no Secret but by name", func() {
				for _, object := range render(everything, "--set=engine="+engine).ofKind("Role", "ClusterRole") {
					for _, rule := range as[rbacv1.ClusterRole](object).Rules {
						Expect([][]string{rule.APIGroups, rule.Resources, rule.Verbs}).NotTo(ContainElement(ContainElement("*")), object.GetName())
						if len(rule.ResourceNames) == 0 {
							Expect(rule.Resources).NotTo(ContainElement("secrets"), object.GetName())
						}
					}
				}
			})
		})
	}

	DescribeTable("keeps in the fixing policy only the rules that fix, in order, with the variables that they use",
		func(engine, kind string, fixes ...string) {
			policy := render("--set=native.mutatingPolicy=v1,mode=enforce,rules.control-plane.fix=false,rules.virtual-node.mode=enforce,engine=" + engine).get(kind + "/berth-fix")
			text := must(policy.MarshalJSON())
			var fixer admissionv1.MutatingAdmissionPolicy
			Expect(json.Unmarshal(text, &fixer)).To(Succeed())

			Expect(fixer.Spec.Mutations).To(HaveLen(len(fixes)))
			for i, fix := range fixes {
				Expect(fixer.Spec.Mutations[i].JSONPatch.Expression).To(HavePrefix("variables." + fix + "_"))
			}
			declared := sets.New[string]()
			for _, variable := range fixer.Spec.Variables {
				declared.Insert("variables." + variable.Name)
			}
			used := sets.New(regexp.MustCompile(`variables\.\w+`).FindAllString(string(text), -1)...)
			Expect(used.Difference(declared)).To(BeEmpty())
			Expect(sets.List(declared)).NotTo(ContainElement(HavePrefix("variables.control_plane_")))
		},
		Entry("for Kyverno", "kyverno", "MutatingPolicy", "fargate_compat", "linux_selector", "fargate_taint", "virtual_node", "attachments"),
		Entry("for native policies", "native", "MutatingAdmissionPolicy", "linux_selector", "fargate_taint", "virtual_node"),
	)

	It("writes each native rule's faults to the audit log through one policy", func() {
		auditing := func(values string) (names []string) {
			for _, object := range render("--set=engine=native," + values).ofKind("ValidatingAdmissionPolicyBinding") {
				if slices.Contains(as[admissionv1.ValidatingAdmissionPolicyBinding](object).Spec.ValidationActions, admissionv1.Audit) {
					names = append(names, object.GetName())
				}
			}
			return names
		}
		Expect(auditing("mode=enforce")).To(ConsistOf("berth-warn"))
		Expect(auditing("mode=enforce,rules.attachments.mode=audit")).To(ConsistOf("berth-audit"))
	})

	It("has no native fixing policy if only the webhook can make the fixes", func() {
		names := render("--set=engine=native,native.mutatingPolicy=v1,rules.attachments.mode=enforce").names()
		Expect(names).To(ContainElement("MutatingWebhookConfiguration/berth"))
		Expect(names).NotTo(ContainElement(HaveSuffix("/berth-fix")))
	})

	It("has a webhook that fails open, and leaves its CA bundle to the syncer", func() {
		objects := render("--set=engine=gatekeeper,mode=enforce")
		Expect(as[admissionv1.MutatingWebhookConfiguration](objects.get("MutatingWebhookConfiguration/berth")).Webhooks).To(ConsistOf(And(
			HaveField("FailurePolicy", HaveValue(Equal(admissionv1.Ignore))),
			HaveField("TimeoutSeconds", HaveValue(BeNumerically("<=", 3))),
			HaveField("SideEffects", HaveValue(Equal(admissionv1.SideEffectClassNone))),
			HaveField("ReinvocationPolicy", HaveValue(Equal(admissionv1.IfNeededReinvocationPolicy))),
			HaveField("ClientConfig.CABundle", BeEmpty()),
		)))
	})

	It("has Gatekeeper's mutators in place of the webhook if asked, for the rules that fix", func() {
		names := render("--set=engine=gatekeeper,mode=enforce,gatekeeper.fixer=mutators,rules.fargate-taint.fix=false").names()
		Expect(names).To(ContainElement(HavePrefix("Assign/berth-linux-selector")))
		Expect(names).NotTo(ContainElement(Or(HavePrefix("ModifySet/"), HavePrefix("MutatingWebhookConfiguration/"), HavePrefix("Secret/"))))
	})

	DescribeTable("writes MutatingAdmissionPolicy in the version that is served",
		func(served ...string) {
			flags := []string{"--set=engine=native,mode=enforce"}
			for _, version := range served {
				flags = append(flags, "--api-versions=admissionregistration.k8s.io/"+version+"/MutatingAdmissionPolicy")
			}
			objects := render(flags...)
			Expect(objects.names()).To(ContainElement("MutatingWebhookConfiguration/berth"))
			Expect(objects.ofKind("MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding")).To(HaveLen(min(len(served), 1) * 2))
			for _, object := range objects.ofKind("MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding") {
				Expect(object.GroupVersionKind().Version).To(Equal(served[0]))
			}
		},
		Entry("none"), Entry("the beta", "v1beta1"), Entry("v1 before the beta", "v1", "v1beta1"),
	)

	It("has no hook for GitOps, and orders settings, templates and constraints for Argo CD", func() {
		objects := render(gitops, "--set=engine=gatekeeper,mode=enforce")
		for _, object := range objects {
			Expect(object.GetAnnotations()).NotTo(Or(HaveKey("helm.sh/hook"), HaveKey("argocd.argoproj.io/hook")), object.GetName())
		}
		wave := func(name string) int {
			return must(strconv.Atoi("0" + objects.get(name).GetAnnotations()["argocd.argoproj.io/sync-wave"]))
		}
		const constraint = "BerthRule/berth-deny"
		Expect(wave("ClusterGuardrails/default")).To(BeNumerically("<", wave("SyncSet/berth")))
		Expect(wave("SyncSet/berth")).To(BeNumerically("<", wave("ConstraintTemplate/berthrule")))
		Expect(wave("ConstraintTemplate/berthrule")).To(BeNumerically("<", wave(constraint)))
		Expect(objects.get(constraint).GetAnnotations()).To(HaveKeyWithValue("argocd.argoproj.io/sync-options", "SkipDryRunOnMissingResource=true"))
	})

	It("holds the CRD that the hook applies", func() {
		Expect(read(chart + "/crds/berth.dev_clusterguardrails.yaml")).To(Equal(string(v1alpha1.CRD)))
	})
})

// rulesOf returns the rules that one of Gatekeeper's shared constraints serves.
func rulesOf(constraint *unstructured.Unstructured) []string {
	names, _, err := unstructured.NestedStringSlice(constraint.Object, "spec", "parameters", "rules")
	return must(names, err)
}
