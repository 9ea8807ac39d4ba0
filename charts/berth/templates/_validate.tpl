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
