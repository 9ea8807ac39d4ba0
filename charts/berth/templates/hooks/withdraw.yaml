{{- define "berth.withdrawRules" }}
# To make sure that Berth is gone, and to find what still requests attachments. Pods and Jobs are below.
- apiGroups: [berth.dev]
  resources: [clusterguardrails]
  resourceNames: [default]
  verbs: [get]
- apiGroups: [""]
  resources: [nodes, replicationcontrollers]
  verbs: [list]
- apiGroups: [apps]
  resources: [daemonsets, deployments, replicasets, statefulsets]
  verbs: [list]
# To remove what the syncer put on nodes. A node is read again after a conflict.
- apiGroups: [""]
  resources: [nodes]
  verbs: [get]
- apiGroups: [""]
  resources: [nodes/status]
  verbs: [patch]
# To remove what Helm does not: the lease, the CRD, and the reports that the audit published.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [berth-syncer]
  verbs: [list, delete]
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  resourceNames: [clusterguardrails.berth.dev]
  verbs: [delete]
{{- include "berth.reportRules" (list "list" "delete") }}
{{- include "berth.leftoverRules" (list . "everything") }}
{{- end }}
{{- include "berth.hook" (dict
  "root" .
  "name" "withdraw"
  "events" "post-delete"
  "args" (list "hook" "withdraw" (include "berth.hookTimeout" .))
  "rules" (include "berth.withdrawRules" .)
  "resources" .Values.audit.resources
  "showLogs" true
) }}
