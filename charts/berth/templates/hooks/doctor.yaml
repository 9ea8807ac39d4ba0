{{- define "berth.doctorRules" }}
{{- $engine := include "berth.engine" . }}
- apiGroups: [berth.dev]
  resources: [clusterguardrails]
  resourceNames: [default]
  verbs: [get]
# To find the syncer's account, and ask what it may do.
- apiGroups: [""]
  resources: [serviceaccounts]
  verbs: [list]
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
# To see which policies are installed.
{{- if eq $engine "gatekeeper" }}
- apiGroups: [constraints.gatekeeper.sh]
  resources: {{ include "berth.constraintResources" . }}
  verbs: [list]
- apiGroups: [templates.gatekeeper.sh]
  resources: [constrainttemplates]
  verbs: [list]
# To tell Gatekeeper's live replicas from dead ones, whose reports stay.
- apiGroups: [""]
  resources: [pods]
  verbs: [list]
{{- else if eq $engine "kyverno" }}
- apiGroups: [policies.kyverno.io]
  resources: [validatingpolicies]
  verbs: [list]
{{- else }}
- apiGroups: [admissionregistration.k8s.io]
  resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
  verbs: [list]
{{- end }}
{{- end }}

{{- define "berth.doctorCanaryRules" }}
# The canaries are dry runs, but RBAC has no verb for that.
- apiGroups: [""]
  resources: [pods, podtemplates]
  verbs: [create]
- apiGroups: [apps]
  resources: [deployments, replicasets]
  verbs: [create]
{{- end }}

{{- define "berth.doctorSystemRules" }}
# To see that the engine covers this namespace. A PodTemplate runs nothing.
- apiGroups: [""]
  resources: [podtemplates]
  verbs: [create]
{{- end }}

{{- if not .Values.gitops.enabled }}
{{- $hook := dict
  "root" .
  "name" "doctor"
  "events" "test"
  "args" (list "doctor" "--wait=30s" (print "--namespace=" .Values.canaryNamespace))
  "rules" (include "berth.doctorRules" .)
  "roles" (dict "kube-system" (include "berth.doctorSystemRules" .) .Values.canaryNamespace (include "berth.doctorCanaryRules" .))
}}
{{- include "berth.hookRights" $hook }}
---
# `helm test --logs` needs a Pod, and on Helm 3 one that stays. The next test or the uninstall removes it.
apiVersion: v1
kind: Pod
metadata:
  namespace: {{ .Release.Namespace | quote }}
  {{- $own := dict "annotations" (dict
    "helm.sh/hook-weight" "1"
    "helm.sh/hook-delete-policy" "before-hook-creation"
  ) }}
  {{- if include "berth.printsHookLogs" . }}
    {{- $_ := set $own.annotations "helm.sh/hook-output-log-policy" "hook-failed,hook-succeeded" }}
  {{- end }}
  {{- merge $own (include "berth.hookMetadata" $hook | fromYaml) (include "berth.podMetadata" (list . "doctor") | fromYaml) | toYaml | nindent 2 }}
spec:
  {{- include "berth.commandSpec" $hook | nindent 2 }}
{{- end }}
