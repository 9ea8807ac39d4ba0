{{/* What the values and the cluster decide. Helpers that return a structure return it as JSON. */}}

{{- define "berth.engine" -}}
{{- $apis := .Capabilities.APIVersions -}}
{{- $installed := "" -}}
{{- if and (not .Values.engine) ($apis.Has "berth.dev/v1alpha1/ClusterGuardrails") -}}
  {{- /* An engine that arrives later must not make the next upgrade swap every policy. */ -}}
  {{- $installed = dig "metadata" "labels" "berth.dev/engine" "" (lookup "berth.dev/v1alpha1" "ClusterGuardrails" "" "default") -}}
{{- end -}}
{{- $gatekeeper := $apis.Has "templates.gatekeeper.sh/v1" -}}
{{- $kyverno := or ($apis.Has "policies.kyverno.io/v1") ($apis.Has "kyverno.io/v1") -}}
{{- if or .Values.engine $installed -}}
  {{- or .Values.engine $installed -}}
{{- else if and $gatekeeper $kyverno -}}
  {{- fail "this cluster has both Gatekeeper and Kyverno: choose with --set engine=gatekeeper, --set engine=kyverno or --set engine=native" -}}
{{- else if $gatekeeper -}}
  gatekeeper
{{- else if $kyverno -}}
  kyverno
{{- else -}}
  native
{{- end -}}
{{- end -}}

{{- define "berth.engineNamespace" -}}
{{- .Values.engineNamespace | default (get (dict "gatekeeper" "gatekeeper-system" "kyverno" "kyverno") (include "berth.engine" .)) -}}
{{- end -}}

{{/* webhook, kyverno or mutators. Native policies make some fixes before the webhook sees the pod. */}}
{{- define "berth.fixer" -}}
{{- get (dict "gatekeeper" .Values.gatekeeper.fixer "kyverno" "kyverno" "native" "webhook") (include "berth.engine" .) -}}
{{- end -}}

{{/* The version in which to write MutatingAdmissionPolicy, or nothing. */}}
{{- define "berth.mutatingPolicyVersion" -}}
{{- $chosen := .Values.native.mutatingPolicy -}}
{{- if ne $chosen "auto" -}}
  {{- trimSuffix "none" $chosen -}}
{{- else if .Capabilities.APIVersions.Has "admissionregistration.k8s.io/v1/MutatingAdmissionPolicy" -}}
  v1
{{- else if .Capabilities.APIVersions.Has "admissionregistration.k8s.io/v1beta1/MutatingAdmissionPolicy" -}}
  v1beta1
{{- end -}}
{{- end -}}

{{- define "berth.auditEnabled" -}}
{{- $apis := .Capabilities.APIVersions -}}
{{- $reportsServed := or ($apis.Has "wgpolicyk8s.io/v1alpha2") ($apis.Has "openreports.io/v1alpha1") -}}
{{- $enabled := toString .Values.audit.enabled -}}
{{- if or (eq $enabled "true") (and (eq $enabled "auto") $reportsServed (eq (include "berth.engine" .) "native")) -}}
  true
{{- end -}}
{{- end -}}

{{/*
kube-system and default belong to everyone, so living there does not hide them from the rules.
That cannot lock Berth or the engine out: controllers own their pods, and everything fails open.
*/}}
{{- define "berth.excludedNamespaces" -}}
{{- $own := without (list .Release.Namespace (include "berth.engineNamespace" .)) "" "kube-system" "default" -}}
{{- concat $own (.Values.excludedNamespaces | default list) | uniq | sortAlpha | toJson -}}
{{- end -}}

{{/* The spec of ClusterGuardrails. The CRD says which values belong in it. */}}
{{- define "berth.settings" -}}
{{- $crd := .Files.Get "crds/berth.dev_clusterguardrails.yaml" | fromYaml -}}
{{- $values := merge (dict "excludedNamespaces" (include "berth.excludedNamespaces" . | fromJsonArray)) (omit .Values "excludedNamespaces") -}}
{{- $settings := dict -}}
{{- range $key, $_ := (first $crd.spec.versions).schema.openAPIV3Schema.properties.spec.properties -}}
  {{- $value := get $values $key -}}
  {{- if or $value (kindIs "bool" $value) -}}
    {{- $_ := set $settings $key $value -}}
  {{- end -}}
{{- end -}}
{{- toJson $settings -}}
{{- end -}}

{{/*
files/rules.yaml, with each rule's mode and whether it fixes. The policies work this out again for
each request; here it decides only which of them are installed.
*/}}
{{- define "berth.rules" -}}
{{- $rules := .Files.Get "files/rules.yaml" | fromYamlArray -}}
{{- $general := .Values.mode | default "audit" -}}
{{- range $rules -}}
  {{- $own := get ($.Values.rules | default dict) .name | default dict -}}
  {{- $mode := $own.mode | default (ternary "warn" $general (and (not .core) (eq $general "enforce"))) -}}
  {{- $fix := dig "fix" (ne (toString $.Values.fix) "false") $own -}}
  {{- $_ := set . "mode" $mode -}}
  {{- $_ := set . "fixes" (and (eq $mode "enforce") $fix) -}}
{{- end -}}
{{- toJson $rules -}}
{{- end -}}

{{/* The names of the rules that are enforced with fix on. */}}
{{- define "berth.fixingRules" -}}
{{- $names := list -}}
{{- range include "berth.rules" . | fromJsonArray -}}
  {{- if .fixes }}{{ $names = append $names .name }}{{ end -}}
{{- end -}}
{{- toJson $names -}}
{{- end -}}

{{- define "berth.callsWebhook" -}}
{{- if and (eq (include "berth.fixer" .) "webhook") (include "berth.fixingRules" . | fromJsonArray) -}}
  true
{{- end -}}
{{- end -}}

{{- define "berth.clusterGuardrails" -}}
{{- include "berth.validate" . -}}
apiVersion: berth.dev/v1alpha1
kind: ClusterGuardrails
metadata:
  name: default
  labels:
    {{- include "berth.labels" . | nindent 4 }}
    berth.dev/engine: {{ include "berth.engine" . }}
    berth.dev/fixer: {{ include "berth.fixer" . }}
spec:
  {{- include "berth.settings" . | fromJson | toYaml | nindent 2 }}
{{- end -}}
