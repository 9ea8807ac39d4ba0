# A comment that starts with "--" describes the key below it, and an "@schema" line refines its type.
# `make generate` writes values.schema.json and the table in README.md from them.

# ----- Settings -----
# These become the spec of ClusterGuardrails, and have the same keys as .berth.yaml.
# README.md lists the keys inside each of them.

# audit reports faults; warn also tells the client; enforce repairs or denies.
mode: audit
# In enforce, repair what can be repaired instead of denying it.
fix: true
# Mode and fix by rule, such as {linux-selector: {mode: enforce, fix: false}}.
rules: {}
# Rules to turn off, such as [{rules: [fargate-taint], namespaces: [legacy-*]}].
exemptions: []
# Let a pod template exempt itself with the annotation berth.dev/exempt.
exemptionAnnotation: true
# Namespaces that are neither checked nor fixed. Berth's and the engine's are added,
# unless they are kube-system or default.
excludedNamespaces: []
# Volume attachment capacity: reserves, overrides, other drivers and autoscalers.
attachments: {}
# Fargate profiles, and the selector keys that move to a Fargate node's labels.
fargate: {}

# ----- Installation -----

image:
  # -- Where you pushed Berth's image. Required.
  repository: ""
  # -- The image's tag. The default is the chart's appVersion.
  # @schema {type: [string, integer]}
  tag: ""
  # -- The image's digest, which replaces the tag.
  # @schema {pattern: "^(sha256:[0-9a-f]{64})?$"}
  digest: ""
  # -- When to pull the image.
  # @schema {enum: [Always, IfNotPresent, Never]}
  pullPolicy: IfNotPresent
# -- Secrets for pulling the image, such as `[{name: registry}]`.
# @schema {items: {type: object, required: [name], properties: {name: {type: string}}, additionalProperties: false}}
imagePullSecrets: []

# -- `gatekeeper`, `kyverno` or `native`. If empty, the first install picks the engine that the cluster has, or `native` if it has none, and upgrades keep that choice.
# @schema {enum: ["", gatekeeper, kyverno, native]}
engine: ""
# -- The engine's namespace, which Berth leaves alone. The default is `gatekeeper-system` or `kyverno`.
# @schema {pattern: "^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$"}
engineNamespace: ""
# -- An existing namespace for the dry runs that prove the policies are in force. It must not be an excluded one.
# @schema {pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"}
canaryNamespace: default

gatekeeper:
  # -- What makes fixes beside Gatekeeper: Berth's `webhook`, or Gatekeeper's own `mutators`, which make only two fixes, in namespaces labelled `berth.dev/mutate=true`.
  # @schema {enum: [webhook, mutators]}
  fixer: webhook

native:
  # -- The API version of MutatingAdmissionPolicy. `auto` takes what the cluster serves. With `none`, the webhook makes every fix.
  # @schema {enum: [auto, v1, v1beta1, none]}
  mutatingPolicy: auto

webhook:
  # -- How long the API server waits for the webhook before it admits the pod unchanged.
  # @schema {minimum: 1, maximum: 30}
  timeoutSeconds: 3
  # -- The webhook's port in the pod. The control plane must be able to reach it.
  # @schema {minimum: 1024, maximum: 65535}
  port: 9443
  certManager:
    # -- Take the serving certificate from cert-manager. Otherwise the syncer makes and rotates its own.
    enabled: false
    # -- The issuer, such as `{kind: ClusterIssuer, name: internal}`. It must supply `ca.crt`. The default is a private CA that the chart creates.
    # @schema {properties: {name: {type: string}, kind: {type: string}, group: {type: string}}, additionalProperties: false}
    issuerRef: {}

gitops:
  # -- Render plain objects only: Gatekeeper's constraints as manifests, and no Helm hooks. For Argo CD, and for committing the output of `helm template`.
  enabled: false

hooks:
  # -- How long a hook Job waits before it fails and names the cause. Keep it below Helm's `--timeout`.
  # @schema {minimum: 1}
  timeoutSeconds: 240

# -- The number of syncer pods. One leads; all serve the webhook.
# @schema {minimum: 1}
replicas: 2
# -- An existing PriorityClass for the syncer. If empty, the chart creates the class `berth`.
priorityClassName: ""
# -- The syncer's resources.
# @schema {additionalProperties: true}
resources:
  requests:
    cpu: 50m
    memory: 128Mi
  limits:
    memory: 512Mi
# -- More arguments for the syncer.
# @schema {items: {type: string}}
extraArgs: []
# -- Run the syncer on the node's network, for clusters whose control plane cannot reach pod addresses, such as EKS with an overlay CNI. The restricted Pod Security level forbids it.
hostNetwork: false
# -- Node selector of every pod.
# @schema {additionalProperties: {type: string}}
nodeSelector:
  kubernetes.io/os: linux
# -- Tolerations of every pod.
# @schema {items: {type: object}}
tolerations: []
# -- Affinity of every pod.
# @schema {additionalProperties: true}
affinity: {}
# -- Replaces the syncer's default spread over nodes and zones, and its preferred anti-affinity.
# @schema {items: {type: object}}
topologySpreadConstraints: []
# -- More labels for every pod.
# @schema {additionalProperties: {type: string}}
podLabels: {}
# -- Annotations for every pod.
# @schema {additionalProperties: {type: string}}
podAnnotations: {}
# -- Security context of every pod. The image names a non-root user, so OpenShift is free to assign its own.
# @schema {additionalProperties: true}
podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault

audit:
  # -- Run `berth audit --publish` as a CronJob. It needs the PolicyReport or OpenReports CRDs. `auto` runs it with the native engine, if the cluster has them.
  # @schema {type: [boolean, string], enum: [auto, true, false]}
  enabled: auto
  # -- When it runs, in cron format.
  # @schema {minLength: 1}
  schedule: "17 * * * *"
  # -- Resources of the Jobs that read every workload: the audit and the uninstall hook.
  # @schema {additionalProperties: true}
  resources:
    requests:
      cpu: 100m
      memory: 128Mi
    limits:
      memory: 1Gi

monitoring:
  # -- The port of the syncer's metrics.
  # @schema {minimum: 1024, maximum: 65535}
  port: 8080
  # -- The port of the syncer's health probes.
  # @schema {minimum: 1024, maximum: 65535}
  healthPort: 8081
  # -- Labels by which your Prometheus selects the ServiceMonitor and the PrometheusRule.
  # @schema {additionalProperties: {type: string}}
  labels: {}
  serviceMonitor:
    # -- Create a ServiceMonitor for the Prometheus Operator.
    enabled: false
    # -- The scrape interval.
    # @schema {pattern: "^([0-9]+[smh])+$"}
    interval: 30s
  alerts:
    # -- Create a PrometheusRule with Berth's alerts.
    enabled: false
  dashboard:
    # -- Create a ConfigMap with the Grafana dashboard.
    enabled: false
    # -- Labels by which Grafana's sidecar finds the ConfigMap.
    # @schema {additionalProperties: {type: string}}
    labels:
      grafana_dashboard: "1"
