# What becomes of a rule's verdict: when a fault is reported, denied or fixed. These variables are
# linked into every rule, beside two that name it: `rule` and `core`.

# A rule must define fires, risk, remedy and field. It may replace any of these.
defaults:
  # A coarse test on present fields, with no facts and no setting but profilesSet. The API server
  # evaluates it as a match condition, and skips the shared policy when it is false for every rule.
  applies: 'true'
  # The same for the fix.
  mayFix: variables.applies
  # Whether the fault can bite on today's nodes.
  exposed: 'true'
  fixable: 'false'
  patch: '[]'
  # More operations for a file only, and what to tell the user about them.
  filePatch: '[]'
  fileNote: "''"
  # Whether to deny or fix at all. A pod that names its node, as `kubectl debug node` does, has
  # already been placed, and an unknown RuntimeClass may bring any selector.
  enforceable: text(variables.spec.?nodeName) == '' && variables.runtimeKnown
  # Whether to check a pod although its built-in owner was checked. Gatekeeper's template lets
  # only those through that Fargate has claimed.
  checksOwnedPod: 'false'
  # Whether a native policy can make the fix. It runs before Fargate claims a pod, and sees no claim.
  fixesNatively: 'true'

# No fix changes these, so Kyverno's fixes share them. Each has its own copy of all else.
stable:
  - kind
  - podPath
  - podNamespace
  - daemon
  - unowned
  - partsWithinLimits
  - ignored
  - exemptByAnnotation
  - exemptBySettings
  - runtime
  - runtimeKnown
  - windowsOnly
  - claimedByFargate
  - matchesProfile
  - mayAttach
  - claims
  - volumeDrivers

variables:
  general: variables.settings.?mode.orValue('audit')
  mode: |-
    variables.settings.?rules[?variables.rule].?mode.orValue(
      variables.general == 'enforce' && !variables.core ? 'warn' : variables.general)
  fixOn: variables.settings.?rules[?variables.rule].?fix.or(variables.settings.?fix).orValue(true)
  enforced: variables.mode == 'enforce' && variables.nodesKnown

  exemptBySettings: |-
    items(variables.settings.?exemptions).filter(e,
      (!has(e.namespaces) || e.namespaces.exists(pattern, glob(pattern, variables.podNamespace))) &&
      entries(e.?podLabels).all(key, value, key in variables.labels && text(variables.labels[?key]) == value))
  exemptByAnnotation: |-
    variables.settings.?exemptionAnnotation.orValue(true) ? string(text(variables.annotations[?'berth.dev/exempt'])) : ''
  ignored: |-
    items(variables.settings.?excludedNamespaces).exists(name, name == variables.podNamespace) ||
    variables.kind == 'Pod' && 'kubernetes.io/config.mirror' in variables.annotations
  exempt: |-
    variables.ignored ||
    variables.exemptByAnnotation != '' && listed(variables.rule, variables.exemptByAnnotation) ||
    variables.exemptBySettings.exists(e, variables.rule in e.rules)

  # Without containers it is no workload, but a fragment such as a Kustomize patch.
  fault: |-
    variables.applies && size(variables.containers) > 0 && variables.withinLimits &&
    !variables.exempt && variables.fires
  message: variables.risk + '; ' + variables.remedy
  # For a policy that serves every rule.
  namedMessage: "variables.rule + ': ' + variables.message"
  repairable: (variables.core || variables.mode == 'enforce') && variables.enforceable && variables.fixable
  # A controller retries a denied request for ever, and nobody sees the message.
  deniable: variables.unowned && variables.enforceable

  # An audit has no operation, or says CREATE, so only UPDATE is ever tested for.
  updated: request.operation == 'UPDATE'
  changed: "!variables.updated || variables.kind != 'Pod' && variables.pod != variables.old.pod"
  ownerIsChecked: |-
    variables.kind in ['Pod', 'ReplicaSet', 'Job'] &&
    variables.controllers.exists(o, text(o.?apiVersion) + ' ' + text(o.?kind) in [
      'apps/v1 DaemonSet', 'apps/v1 Deployment', 'apps/v1 ReplicaSet', 'apps/v1 StatefulSet',
      'batch/v1 CronJob', 'batch/v1 Job', 'v1 ReplicationController'
    ])
  checked: "!variables.ownerIsChecked || variables.kind == 'Pod' && variables.checksOwnedPod"
  unowned: size(variables.controllers) == 0

  reported: variables.checked && variables.changed && variables.fault
  warned: variables.reported && variables.mode != 'audit'
  # An update is denied only for a rule that the old object passed, so what runs can always be
  # restarted or given a new image. A false term outweighs an error in another, so a fault that
  # `fixable` covers is not denied even if a claim cannot be read.
  denied: |-
    variables.reported && variables.enforced && variables.deniable &&
    !(variables.fixOn && variables.fixable) &&
    !(variables.updated && variables.old.fault)

  # Other templates are left alone, or the fix would fight GitOps and multiply ReplicaSets. The
  # DaemonSet controller picks nodes from the template, so there it is the pods that are left alone.
  fixTarget: |-
    variables.kind == 'Pod'
      ? !variables.updated && !variables.daemon
      : variables.kind == 'DaemonSet' && variables.unowned && variables.changed
  fixed: variables.mayFix && variables.enforced && variables.fixOn && variables.fixTarget && variables.fault && variables.repairable

  earlierFixes: text(variables.workload.?metadata.?annotations[?'berth.dev/fixed'])
  stamp: |-
    listed(variables.rule, variables.earlierFixes) ? [] :
    (present(variables.workload.?metadata.?annotations) ||
     variables.patch.exists(op, op.path == '/metadata/annotations') ? [] : [add('/metadata/annotations', {})]) +
    [add('/metadata/annotations/berth.dev~1fixed',
      (variables.earlierFixes == '' ? '' : variables.earlierFixes + ',') + variables.rule)]
  mutation: 'variables.fixed ? variables.patch + variables.stamp : []'
  nativeMutation: 'variables.fixesNatively ? variables.mutation : []'
