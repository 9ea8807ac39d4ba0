{{- $object := include "berth.clusterGuardrails" . }}
{{- $copy := fromYaml $object }}
{{- if not .Values.gitops.enabled }}
  {{- $_ := set $copy.metadata "annotations" (include "berth.helmOwnership" . | fromYaml) }}
{{- end -}}
{{ $object }}
---
# Without the object above, nothing is fixed or denied. If it is deleted, the syncer restores this copy.
apiVersion: v1
kind: ConfigMap
metadata:
  name: berth-settings
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "berth.syncerLabels" . | nindent 4 }}
  annotations:
    # Argo CD then deletes the copy before the original.
    argocd.argoproj.io/sync-wave: "1"
data:
  clusterguardrails.yaml: |-
    {{- toYaml $copy | nindent 4 }}
