{{/* Rules that more than one role has. */}}

{{- define "berth.autoscalerRules" -}}
# Attachment requests are added only if no autoscaler would be blinded by them.
- apiGroups: [apps]
  resources: [deployments]
  verbs: [list]
- apiGroups: [karpenter.sh]
  resources: [nodepools, nodeoverlays]
  verbs: [list]
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [cluster-autoscaler-status]
  verbs: [list]
{{- end -}}

{{/* Takes the verbs. */}}
{{- define "berth.reportRules" }}
- apiGroups: [wgpolicyk8s.io]
  resources: [policyreports]
  verbs: {{ toJson . }}
- apiGroups: [openreports.io]
  resources: [reports]
  verbs: {{ toJson . }}
{{- end }}

{{/* For the kinds in pkg/uninstall/leftovers.go. Takes (list $ "policies") or (list $ "all"). */}}
{{- define "berth.sweepRules" }}
{{- $groups := list "admissionregistration.k8s.io" "policies.kyverno.io" "mutations.gatekeeper.sh" "templates.gatekeeper.sh" }}
{{- $resources := splitList " " "mutatingwebhookconfigurations mutatingadmissionpolicies mutatingadmissionpolicybindings validatingadmissionpolicies validatingadmissionpolicybindings mutatingpolicies validatingpolicies assign modifyset constrainttemplates" }}
{{- $names := splitList " " "berth berth-audit berth-deny berth-fix berth-probe berth-warn berthprobe berthrule" }}
{{- range include "berth.rules" (first .) | fromJsonArray }}{{ $names = append $names (print "berth-" .name) }}{{ end }}
{{- range $path, $_ := (first .).Files.Glob "files/gatekeeper/mutators/*" }}{{ $names = append $names (print "berth-" (base $path | trimSuffix ".yaml")) }}{{ end }}
{{- if eq (last .) "all" }}
  {{- $groups = concat $groups (list "" "batch" "rbac.authorization.k8s.io" "kyverno.io" "syncset.gatekeeper.sh" "monitoring.coreos.com") }}
  {{- $resources = concat $resources (splitList " " "pods serviceaccounts cronjobs jobs roles rolebindings clusterroles clusterrolebindings globalcontextentries syncsets prometheusrules servicemonitors") }}
  {{- $names = concat $names (splitList " " "berth-activate berth-crd berth-doctor berth-kyverno berth-stop berth-syncer berth-syncer-addons berth-syncer-events") }}
{{- end }}
# To remove what a failed upgrade or hook has made Helm overlook, under any engine and mode.
- apiGroups: {{ toJson $groups }}
  resources: {{ toJson $resources }}
  verbs: [list]
- apiGroups: {{ toJson $groups }}
  resources: {{ toJson $resources }}
  resourceNames: {{ toJson $names }}
  verbs: [delete]
{{- end }}
