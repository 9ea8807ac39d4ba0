{{/*
A hook's account and rights. Helm removes them when the hook's Job ends, even if it fails.
If Helm is cut short, the hook's next run or berth-withdraw does.
Takes root and name, and:

  events  the Helm hook's events
  rules   the ClusterRole's rules, as YAML
  roles   optionally, more rules as YAML by namespace
*/}}
{{- define "berth.hookRights" -}}
{{- $ := .root -}}
{{- $name := printf "berth-%s" .name -}}
{{- $metadata := include "berth.hookMetadata" . }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  namespace: {{ $.Release.Namespace | quote }}
  {{- $metadata | nindent 2 }}
{{- range $namespace, $rules := merge (dict "" .rules) (.roles | default dict) }}
{{- $kind := ternary "ClusterRole" "Role" (empty $namespace) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  {{- $metadata | nindent 2 }}
rules:
  {{- trim $rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  {{- $metadata | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ $.Release.Namespace | quote }}}
{{- end }}
{{- end -}}

{{/* A hook Job. Takes what berth.hookRights and berth.jobSpec take, and showLogs, for the log of a success. */}}
{{- define "berth.hook" -}}
{{- $ := .root -}}
{{- if not $.Values.gitops.enabled }}
{{- include "berth.hookRights" . }}
---
apiVersion: batch/v1
kind: Job
metadata:
  namespace: {{ $.Release.Namespace | quote }}
  {{- include "berth.hookMetadata" . | nindent 2 }}
    helm.sh/hook-weight: "1"
    {{- if include "berth.printsHookLogs" $ }}
    helm.sh/hook-output-log-policy: hook-failed{{ if .showLogs }},hook-succeeded{{ end }}
    {{- end }}
spec:
  # A failed Job stays for a while, for its log.
  ttlSecondsAfterFinished: 3600
  # Helm abandons a Job whose pod cannot start. It must not do its work days later.
  activeDeadlineSeconds: {{ add (int $.Values.hooks.timeoutSeconds) 600 }}
  {{- include "berth.jobSpec" . | nindent 2 }}
{{- end }}
{{- end -}}

{{- define "berth.hookMetadata" -}}
name: berth-{{ .name }}
labels:
  {{- include "berth.labels" .root | nindent 2 }}
  app.kubernetes.io/component: {{ .name }}
annotations:
  helm.sh/hook: {{ .events }}
  helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end -}}

{{/*
Only Helm's own CLI prints a hook's log, and only it is built with a commit. Flux's helm-controller
panics when a hook asks for its log to be printed.
*/}}
{{- define "berth.printsHookLogs" -}}
{{- if .Capabilities.HelmVersion.GitCommit }}true{{ end -}}
{{- end -}}

{{/* This revision's webhook and policies, fixers first, as a list of {apiVersion, kind, name, arg}. */}}
{{- define "berth.hookPolicies" -}}
{{- $objects := include "berth.objects" (list . "policies") | fromJsonArray -}}
{{- if include "berth.callsWebhook" . -}}
  {{- $objects = prepend $objects (dict "apiVersion" "admissionregistration.k8s.io/v1" "kind" "MutatingWebhookConfiguration" "metadata" (dict "name" "berth")) -}}
{{- end -}}
{{- $policies := list -}}
{{- range $objects -}}
  {{- $arg := printf "%s.%s.%s/%s" .kind (base .apiVersion) (dir .apiVersion) .metadata.name -}}
  {{- $policies = append $policies (dict "apiVersion" .apiVersion "kind" .kind "name" .metadata.name "arg" $arg) -}}
{{- end -}}
{{- toJson $policies -}}
{{- end -}}

{{- define "berth.hookTimeout" -}}
--timeout={{ int .Values.hooks.timeoutSeconds }}s
{{- end -}}
