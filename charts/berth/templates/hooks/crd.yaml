{{- /* Helm never upgrades what is in crds/. A rollback keeps the newer schema, which loses nothing. */ -}}
{{- define "berth.crdRules" }}
# Argo CD runs this hook before the CRD exists.
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  resourceNames: [clusterguardrails.berth.dev]
  verbs: [create, patch]
{{- end }}
{{- include "berth.hook" (dict
  "root" .
  "name" "crd"
  "events" "pre-install,pre-upgrade"
  "args" (list "hook" "crd" (include "berth.hookTimeout" .))
  "rules" (include "berth.crdRules" .)
) }}
