{{- /* Nothing here depends on the mode, so changing it restarts no pod. */ -}}
{{- $webhook := eq (include "berth.fixer" .) "webhook" -}}
{{- $values := deepCopy (pick .Values "podSecurityContext" "imagePullSecrets" "nodeSelector" "tolerations" "affinity") -}}
{{- if not .Values.topologySpreadConstraints -}}
  {{- /* The scheduler applies no spread constraint to a node that lacks one of their keys, such as a zone. */ -}}
  {{- $apart := dict "topologyKey" "kubernetes.io/hostname" "labelSelector" (dict "matchLabels" (include "berth.syncerSelector" . | fromYaml)) -}}
  {{- $preferred := dict "preferredDuringSchedulingIgnoredDuringExecution" (list (dict "weight" 100 "podAffinityTerm" $apart)) -}}
  {{- $_ := merge $values (dict "affinity" (dict "podAntiAffinity" $preferred)) -}}
{{- end -}}
{{- /* On a node's network, NodeLocal DNS holds port 8080 of another address, and does not declare it. */ -}}
{{- $host := ternary "[$(POD_IP)]" "" (not (empty .Values.hostNetwork)) -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: berth-syncer
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "berth.syncerLabels" . | nindent 4 }}
spec:
  replicas: {{ int .Values.replicas }}
  revisionHistoryLimit: 3
  selector:
    matchLabels:
      {{- include "berth.syncerSelector" . | nindent 6 }}
  strategy:
    type: RollingUpdate
    rollingUpdate:
      {{- if .Values.hostNetwork }}
      # A further pod may find its ports taken on every node.
      maxSurge: 0
      maxUnavailable: 1
      {{- else }}
      maxSurge: 1
      maxUnavailable: 0
      {{- end }}
  template:
    metadata:
      {{- include "berth.podMetadata" (list . "syncer") | nindent 6 }}
    spec:
      serviceAccountName: berth-syncer
      priorityClassName: {{ .Values.priorityClassName | default "berth" | quote }}
      {{- include "berth.podSpec" (dict "Values" $values) | nindent 6 }}
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      {{- end }}
      topologySpreadConstraints:
        {{- with .Values.topologySpreadConstraints }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              {{- include "berth.syncerSelector" $ | nindent 14 }}
        {{- end }}
        {{- end }}
      containers:
        - name: syncer
          {{- include "berth.container" . | nindent 10 }}
          args:
            - --leader-elect
            - --metrics-bind-address={{ $host }}:{{ int .Values.monitoring.port }}
            - --health-probe-bind-address=:{{ int .Values.monitoring.healthPort }}
            - --restore-from=berth-settings
            {{- if $webhook }}
            - --webhook-bind-address=:{{ int .Values.webhook.port }}
            - --webhook-certificate={{ ternary "external" "self" .Values.webhook.certManager.enabled }}
            # The API server goes on calling a stopping pod until it sees the endpoint go.
            - --shutdown-delay=5s
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}
            {{- if .Values.hostNetwork }}
            - name: POD_IP
              valueFrom:
                fieldRef: {apiVersion: v1, fieldPath: status.podIP}
            {{- end }}
          ports:
            - {name: metrics, containerPort: {{ int .Values.monitoring.port }}, protocol: TCP}
            - {name: health, containerPort: {{ int .Values.monitoring.healthPort }}, protocol: TCP}
            {{- if $webhook }}
            - {name: webhook, containerPort: {{ int .Values.webhook.port }}, protocol: TCP}
            {{- end }}
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 20
            timeoutSeconds: 5
          {{- with .Values.resources }}
          resources:
            {{- toYaml . | nindent 12 }}
          {{- end }}
