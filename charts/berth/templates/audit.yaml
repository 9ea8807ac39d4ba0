{{- if include "berth.auditEnabled" . }}
{{- $labels := printf "%s\napp.kubernetes.io/component: audit" (include "berth.labels" .) }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: berth-audit
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- $labels | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth-audit
  labels:
    {{- $labels | nindent 4 }}
rules:
  # The workloads, and what the rules need to judge them. Deployments are below.
  - apiGroups: [""]
    resources: [nodes, persistentvolumeclaims, persistentvolumes, pods, replicationcontrollers]
    verbs: [list]
  - apiGroups: [apps]
    resources: [daemonsets, replicasets, statefulsets]
    verbs: [list]
  - apiGroups: [batch]
    resources: [cronjobs, jobs]
    verbs: [list]
  - apiGroups: [storage.k8s.io]
    resources: [csinodes, storageclasses]
    verbs: [list]
  - apiGroups: [node.k8s.io]
    resources: [runtimeclasses]
    verbs: [list]
  - apiGroups: [berth.dev]
    resources: [clusterguardrails]
    resourceNames: [default]
    verbs: [get]
  {{- include "berth.autoscalerRules" . | nindent 2 }}
  # To publish the findings, and prune those that no longer hold.
  {{- include "berth.reportRules" (list "list" "create" "update" "delete") | trim | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: berth-audit
  labels:
    {{- $labels | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-audit}
subjects:
  - {kind: ServiceAccount, name: berth-audit, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: berth-audit
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- $labels | nindent 4 }}
spec:
  schedule: {{ .Values.audit.schedule | quote }}
  concurrencyPolicy: Forbid
  successfulJobsHistoryLimit: 1
  failedJobsHistoryLimit: 1
  jobTemplate:
    spec:
      # A run that hangs would hold up all later ones.
      activeDeadlineSeconds: 1800
      {{- include "berth.jobSpec" (dict
        "root" .
        "name" "audit"
        "args" (list "audit" "--publish" "--fail-on=none" "--output=summary")
        "resources" .Values.audit.resources
      ) | nindent 6 }}
{{- end }}
