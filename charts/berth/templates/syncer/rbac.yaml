{{- $webhook := eq (include "berth.fixer" .) "webhook" -}}
{{- $ownCertificate := and $webhook (not .Values.webhook.certManager.enabled) -}}

{{- /* A role of the syncer's, up to its rules, and before it the binding. Takes (list $ NAME NAMESPACE). */ -}}
{{- define "berth.syncerRole" -}}
{{- $ := first . -}}
{{- $name := index . 1 -}}
{{- $kind := ternary "ClusterRole" "Role" (empty (last .)) -}}
{{- $metadata := dict "name" $name "labels" (include "berth.syncerLabels" $ | fromYaml) -}}
{{- with last . }}{{ $_ := set $metadata "namespace" . }}{{ end -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: berth-syncer, namespace: {{ $.Release.Namespace | quote }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
{{- end -}}

apiVersion: v1
kind: ServiceAccount
metadata:
  name: berth-syncer
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "berth.syncerLabels" . | nindent 4 }}
---
{{ include "berth.syncerRole" (list . "berth-syncer" "") }}
rules:
  # Nodes are the source of the facts. After a conflict, one is read past the cache.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, watch]
  # One status patch carries capacity, annotations and labels. It cannot taint or cordon a node.
  - apiGroups: [""]
    resources: [nodes/status]
    verbs: [patch]
  # One node's pods are listed before its value is lowered. Only Fargate pods are watched.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [csinodes, storageclasses]
    verbs: [list, watch]
  - apiGroups: [node.k8s.io]
    resources: [runtimeclasses]
    verbs: [list, watch]
  - apiGroups: [berth.dev]
    resources: [clusterguardrails]
    verbs: [list, watch]
  - apiGroups: [berth.dev]
    resources: [clusterguardrails/status]
    verbs: [update]
  # To restore the settings if they are deleted.
  - apiGroups: [berth.dev]
    resources: [clusterguardrails]
    resourceNames: [default]
    verbs: [create, patch]
  {{- include "berth.autoscalerRules" . | nindent 2 }}
  {{- if $webhook }}
  # The webhook counts a pod's volumes from a cache, and reads live what is too new to be in it.
  - apiGroups: [""]
    resources: [persistentvolumeclaims, persistentvolumes]
    verbs: [get, list, watch]
  {{- end }}
  {{- if $ownCertificate }}
  # To keep the CA bundle current.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [berth]
    verbs: [list, watch, patch]
  {{- end }}
---
{{ include "berth.syncerRole" (list . "berth-syncer" .Release.Namespace) }}
rules:
  # Leader election. RBAC cannot limit a create by name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [berth-syncer]
    verbs: [get, update]
  # The copy from which the settings are restored.
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [berth-settings]
    verbs: [get]
  {{- if $webhook }}
  # The webhook's certificate, and no other Secret.
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [berth-webhook-tls]
    verbs: [list, watch{{ if $ownCertificate }}, update{{ end }}]
  {{- end }}
---
{{ include "berth.syncerRole" (list . "berth-syncer-addons" "kube-system") }}
rules:
  # The VPC CNI's settings decide how many network interfaces a node will attach.
  - apiGroups: [apps]
    resources: [daemonsets]
    resourceNames: [aws-node]
    verbs: [list, watch]
---
{{ include "berth.syncerRole" (list . "berth-syncer-events" "default") }}
rules:
  # Events about nodes live in this namespace. A repeated one is patched.
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create, patch]
