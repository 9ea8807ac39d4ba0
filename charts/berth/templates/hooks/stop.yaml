{{- /*
Helm would delete Kyverno's right to read the settings before it deletes the policies, and a policy
that fails to read denies the request. So the policies go first, fixers before checks.
*/ -}}
{{- $args := list "hook" "stop" (include "berth.hookTimeout" .) -}}
{{- $rules := dict -}}
{{- range include "berth.hookPolicies" . | fromJsonArray -}}
  {{- $args = append $args .arg -}}
  {{- $rule := get $rules .kind | default (dict "apiGroups" (list (dir .apiVersion)) "resources" (list (include "berth.resource" .)) "verbs" (list "delete") "resourceNames" list) -}}
  {{- $_ := set $rules .kind (set $rule "resourceNames" (append $rule.resourceNames .name)) -}}
{{- end -}}

{{- define "berth.stopRules" }}
# To mark the settings, which stops injection on every engine at once.
- apiGroups: [berth.dev]
  resources: [clusterguardrails]
  resourceNames: [default]
  verbs: [get, patch]
# To delete this release's policies, and no others.
{{- range . }}
{{ list . | toYaml }}
{{- end }}
{{- end }}

{{- include "berth.hook" (dict
  "root" .
  "name" "stop"
  "events" "pre-delete"
  "args" $args
  "rules" (include "berth.stopRules" $rules)
) }}
