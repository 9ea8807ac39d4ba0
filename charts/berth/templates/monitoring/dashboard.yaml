{{- if .Values.monitoring.dashboard.enabled -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: berth-dashboard
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (include "berth.labels" . | fromYaml) (.Values.monitoring.dashboard.labels | default dict) | toYaml | nindent 4 }}
data:
  berth.json: |-
    {{- .Files.Get "monitoring/dashboard.json" | trim | nindent 4 }}
{{- end }}
