{{- /* Helm waits for this Job, and the Job waits until the policies are in force. */ -}}
{{- $constraints := include "berth.objects" (list . "constraints") | fromJsonArray -}}
{{- range $constraints -}}
  {{- $_ := merge .metadata.annotations (include "berth.helmOwnership" $ | fromYaml) -}}
{{- end -}}

{{- $args := list "hook" "activate" (include "berth.hookTimeout" .) (print "--namespace=" .Values.canaryNamespace) -}}
{{- range include "berth.hookPolicies" . | fromJsonArray }}{{ $args = append $args .arg }}{{ end -}}

{{- define "berth.activateRules" }}
# To wait for the facts.
- apiGroups: [berth.dev]
  resources: [clusterguardrails]
  resourceNames: [default]
  verbs: [get]
{{- include "berth.leftoverRules" (list . "policies") }}
{{- if eq (include "berth.engine" .) "gatekeeper" }}
# To apply Berth's constraints, see that each replica has loaded them, and prune them.
- apiGroups: [constraints.gatekeeper.sh]
  resources: {{ include "berth.constraintResources" . }}
  verbs: [create, patch, list, delete]
# To tell Gatekeeper's live replicas from dead ones, whose reports stay.
- apiGroups: [""]
  resources: [pods]
  verbs: [list]
{{- end }}
{{- end }}

{{- define "berth.canaryRules" }}
# The canaries are dry runs, but RBAC has no verb for that.
- apiGroups: [""]
  resources: [pods, podtemplates]
  verbs: [create]
- apiGroups: [apps]
  resources: [deployments]
  verbs: [create]
{{- end }}

{{- include "berth.hook" (dict
  "root" .
  "name" "activate"
  "events" "post-install,post-upgrade,post-rollback"
  "args" $args
  "env" (list (dict "name" "BERTH_CONSTRAINTS" "value" (toYaml $constraints)))
  "rules" (include "berth.activateRules" .)
  "roles" (dict .Values.canaryNamespace (include "berth.canaryRules" .))
) }}
