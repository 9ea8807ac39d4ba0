{{/*
Names do not depend on the release's: a cluster holds one Berth, since the policies read one object.
*/}}

{{- define "berth.labels" -}}
app.kubernetes.io/name: berth
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | replace "+" "_" | trunc 63 | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
berth.dev/from-chart: "true"
{{- end -}}

{{/* Helm annotates what it installs like this, and will not take over an object that lacks it. */}}
{{- define "berth.helmOwnership" -}}
meta.helm.sh/release-name: {{ .Release.Name | quote }}
meta.helm.sh/release-namespace: {{ .Release.Namespace | quote }}
{{- end -}}

{{- define "berth.syncerSelector" -}}
app.kubernetes.io/name: berth
app.kubernetes.io/component: syncer
{{- end -}}

{{- define "berth.syncerLabels" -}}
{{ include "berth.labels" . }}
app.kubernetes.io/component: syncer
{{- end -}}

{{- define "berth.image" -}}
{{- $repository := required "image.repository is not set. No image of Berth is published: push one with `make image IMAGE=REGISTRY/berth`, then pass --set image.repository=REGISTRY/berth" .Values.image.repository -}}
{{- if regexMatch "[:@][^/]*$" $repository -}}
  {{- fail (printf "image.repository %q ends in a tag or digest: put that in image.tag or image.digest" $repository) -}}
{{- end -}}
{{- if .Values.image.digest -}}
  {{- printf "%s@%s" $repository .Values.image.digest -}}
{{- else -}}
  {{- /* toJson keeps a numeric tag from a values file out of scientific notation. */ -}}
  {{- printf "%s:%s" $repository (.Values.image.tag | default .Chart.AppVersion | toJson | trimAll "\"") -}}
{{- end -}}
{{- end -}}

{{/* Takes (list $ COMPONENT). */}}
{{- define "berth.podMetadata" -}}
{{- $ := first . -}}
{{- $labels := dict "app.kubernetes.io/name" "berth" "app.kubernetes.io/component" (last .) -}}
labels:
  {{- merge $labels ($.Values.podLabels | default dict) | toYaml | nindent 2 }}
{{- with $.Values.podAnnotations }}
annotations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end -}}

{{- define "berth.podSpec" -}}
enableServiceLinks: false
{{- range $field, $value := merge (dict "securityContext" .Values.podSecurityContext) (pick .Values "imagePullSecrets" "nodeSelector" "tolerations" "affinity") }}
{{- with $value }}
{{ $field }}:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
{{- end -}}

{{- define "berth.container" -}}
image: {{ include "berth.image" . | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
{{- end -}}

{{/* The spec of a pod that runs the CLI. Takes root, name, args, and optionally env and resources. */}}
{{- define "berth.commandSpec" -}}
{{- $ := .root -}}
serviceAccountName: berth-{{ .name }}
restartPolicy: Never
{{ include "berth.podSpec" $ }}
containers:
  - name: {{ .name }}
    {{- include "berth.container" $ | nindent 4 }}
    command: [/berth]
    args:
      {{- toYaml .args | nindent 6 }}
    {{- with .env }}
    env:
      {{- toYaml . | nindent 6 }}
    {{- end }}
    resources:
      {{- .resources | default (dict "requests" (dict "cpu" "50m" "memory" "64Mi") "limits" (dict "memory" "256Mi")) | toYaml | nindent 6 }}
{{- end -}}

{{/* The spec of a Job with such a pod. */}}
{{- define "berth.jobSpec" -}}
# The commands retry by themselves, so only a pod that was evicted is worth replacing.
backoffLimit: 0
podFailurePolicy:
  rules:
    - action: Ignore
      onPodConditions:
        - {type: DisruptionTarget, status: "True"}
template:
  metadata:
    {{- include "berth.podMetadata" (list .root .name) | nindent 4 }}
  spec:
    {{- include "berth.commandSpec" . | nindent 4 }}
{{- end -}}
