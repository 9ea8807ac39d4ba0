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

{{/* Takes (list $ "policies") or (list $ "everything"). */}}
{{- define "berth.leftoverRules" }}
# To remove what a failed upgrade or hook has made Helm overlook, under any engine and mode.
{{ get ((first .).Files.Get "files/leftovers.yaml" | fromYaml) (last .) | toYaml }}
{{- end }}
