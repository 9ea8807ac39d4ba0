# The probe answers `berth doctor` with the version of the settings that the API server has cached.
# It matches only objects labelled berth.dev/probe, and never denies.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: berth-probe
spec:
  failurePolicy: Ignore
  paramKind:
    apiVersion: berth.dev/v1alpha1
    kind: ClusterGuardrails
  matchConstraints:
    matchPolicy: Equivalent
    namespaceSelector: {}
    objectSelector:
      matchLabels:
        berth.dev/probe: "true"
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [podtemplates]
        scope: "*"
      - apiGroups: [apps]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [replicasets]
        scope: "*"
  validations:
    - expression: "false"
      messageExpression: "'settings version ' + string(dyn(params.metadata).resourceVersion)"
