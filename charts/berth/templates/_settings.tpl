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

{{/* Whether the cluster has a CRD whose v1 lacks a field of its spec. Takes (list CRD PATH...). */}}
{{- define "berth.lacksField" -}}
{{- $path := concat (list "schema" "openAPIV3Schema" "properties" "spec" "properties") (rest .) -}}
{{- range $schema := dig "spec" "versions" list (lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" (first .)) -}}
  {{- if eq .name "v1" -}}
    {{- range $path }}{{ $schema = get $schema . | default dict }}{{ end -}}
    {{- if not $schema }}true{{ end -}}
  {{- end -}}
{{- end -}}
{{- end -}}

{{/*
Helm 3, and Helm 4 on a release that Helm 3 made, patch a custom resource with the difference from the
deployed revision. After a failed upgrade to enforce, one back to audit would change nothing.
This is the deployed revision, if a failed one has since applied settings that are not the new ones.
*/}}
{{- define "berth.overtakenRevision" -}}
{{- $previous := printf "sh.helm.release.v1.%s.v%d" .Release.Name (sub .Release.Revision 1) -}}
{{- if and .Release.IsUpgrade (eq "failed" (dig "metadata" "labels" "status" "" (lookup "v1" "Secret" .Release.Namespace $previous))) -}}
  {{- $copy := lookup "v1" "ConfigMap" .Release.Namespace "berth-settings" -}}
  {{- $applied := dig "data" "clusterguardrails.yaml" "{}" $copy | fromYaml -}}
  {{- if ne (toJson $applied.spec) (include "berth.settings" .) -}}
    {{- range (lookup "v1" "Secret" .Release.Namespace "").items -}}
      {{- $labels := .metadata.labels | default dict -}}
      {{- if and (eq (get $labels "name") $.Release.Name) (eq (get $labels "status") "deployed") -}}
        {{- if gt (include "berth.patchedAt" $copy) (include "berth.patchedAt" .) }}{{ $labels.version }}{{ end -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- end -}}

{{/* When Helm's CLI last changed an object other than by a server-side apply. */}}
{{- define "berth.patchedAt" -}}
{{- $times := list "" -}}
{{- range dig "metadata" "managedFields" list . -}}
  {{- if and (eq (lower .manager) "helm") (eq .operation "Update") }}{{ $times = append $times .time }}{{ end -}}
{{- end -}}
{{- sortAlpha $times | last -}}
{{- end -}}

{{/* Refuses what would otherwise fail later and less clearly. */}}
{{- define "berth.validate" -}}
{{- $apis := .Capabilities.APIVersions -}}
{{- $engine := include "berth.engine" . -}}
{{- /* Helm lists kinds only when it has asked a cluster, and `helm template` must work without one. */ -}}
{{- if $apis.Has "v1/Namespace" -}}
  {{- if and (eq $engine "gatekeeper") (not ($apis.Has "syncset.gatekeeper.sh/v1alpha1")) -}}
    {{- fail "the engine is gatekeeper, but this cluster does not serve its SyncSet API: install or upgrade Gatekeeper first, or use --set engine=native" -}}
  {{- end -}}
  {{- if and (eq $engine "kyverno") (not ($apis.Has "policies.kyverno.io/v1")) -}}
    {{- fail "the engine is kyverno, but this cluster does not serve policies.kyverno.io/v1: install or upgrade Kyverno first, or use --set engine=native" -}}
  {{- end -}}
{{- end -}}
{{- /* Earlier ones deny a workload whose claim does not exist yet, or hang on a context entry. */ -}}
{{- if and (eq $engine "kyverno") (include "berth.lacksField" (list "mutatingpolicies.policies.kyverno.io" "targetMatchConditions")) -}}
  {{- fail "Berth needs Kyverno 1.19 or later: upgrade it, CRDs included, or use --set engine=native" -}}
{{- end -}}
{{- /* Helm 3 would drop the field, and the mutators would then fail every update of an older pod. */ -}}
{{- if and (eq (include "berth.fixer" .) "mutators") (include "berth.lacksField" (list "assign.mutations.gatekeeper.sh" "applyTo" "items" "properties" "operations")) -}}
  {{- fail "gatekeeper.fixer=mutators needs Gatekeeper 3.23 or later: upgrade it, CRDs included, or use the webhook" -}}
{{- end -}}
{{- /* An earlier API server can crash if it compiles a policy with variables while it evaluates another. */ -}}
{{- if and (eq $engine "native") (semverCompare "<1.34.0-0" .Capabilities.KubeVersion.Version) -}}
  {{- fail (printf "the native engine needs Kubernetes 1.34.3 or later, and this is %s: upgrade it, or install Gatekeeper or Kyverno first" .Capabilities.KubeVersion.Version) -}}
{{- end -}}
{{- /* These can refuse a workload in a namespace that was only just made. Only a cluster tells its patch version. */ -}}
{{- if and (eq $engine "native") (semverCompare "<1.34.3-0" .Capabilities.KubeVersion.Version) (lookup "v1" "Namespace" "" "kube-system") -}}
  {{- fail (printf "the native engine needs Kubernetes 1.34.3 or later, and this is %s" .Capabilities.KubeVersion.Version) -}}
{{- end -}}
{{- /* lookup finds nothing under `helm template`, which is what Argo CD runs. */ -}}
{{- if and .Values.gitops.enabled (eq $engine "gatekeeper") (not ($apis.Has "constraints.gatekeeper.sh/v1beta1/BerthProbe")) (lookup "v1" "Namespace" "" "kube-system") -}}
  {{- fail "gitops.enabled is for `helm template`: Helm itself cannot install a template and its constraint together, so leave it off here, as in a Flux HelmRelease" -}}
{{- end -}}
{{- with include "berth.overtakenRevision" . -}}
  {{- fail (printf "the last upgrade failed with other settings, which Helm would leave in force: first run `helm rollback %s %s --namespace %s --no-hooks`" $.Release.Name . $.Release.Namespace) -}}
{{- end -}}
{{- if ne 3 (list .Values.webhook.port .Values.monitoring.port .Values.monitoring.healthPort | toStrings | uniq | len) -}}
  {{- fail "webhook.port, monitoring.port and monitoring.healthPort must differ" -}}
{{- end -}}
{{- if and (not .Values.gitops.enabled) (has .Values.canaryNamespace (include "berth.excludedNamespaces" . | fromJsonArray)) -}}
  {{- fail (printf "canaryNamespace %q is excluded, so a dry run there would prove nothing: set it to a namespace that the rules cover" .Values.canaryNamespace) -}}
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
