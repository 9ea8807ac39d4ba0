summary: Catches Fargate workloads that use something which Fargate refuses.
core: true
order: 20
canary:
  spec:
    schedulerName: fargate-scheduler
    nodeSelector: {kubernetes.io/os: linux, kubernetes.io/arch: arm64}

functions:
  # A refusal applies when there is a field to point at.
  refusal(what, fields): "{'what': dyn(what), 'fields': dyn(fields)}"
  at(pointer, condition): 'condition ? [pointer] : []'
  # The condition tests the container c.
  inContainers(pointer, condition): |-
    variables.allContainers.transformList(nth, c, condition, variables.containerPaths[nth] + pointer)
  # Lists are cut off, far above real use, to stay within the engines' cost budget.
  some(list): 'size(list) <= 128 ? list : []'
  exceeds(name, most): effectiveRequest(name) > most || amount(variables.spec.?resources.?requests[?name]) > most
  # EFS is built into Fargate, and EBS is refused under its own name.
  needsNodeDriver(driver): "!(driver in ['', 'efs.csi.aws.com', 'ebs.csi.aws.com', 'ebs.csi.eks.amazonaws.com'])"
  isAccelerator(name): name.matches('^(nvidia[.]com/|amd[.]com/gpu|aws[.]amazon[.]com/neuron)')

variables:
  applies: |-
    variables.profilesSet || variables.claimedByFargate || present(variables.spec.?runtimeClassName) ||
    'eks.amazonaws.com/compute-type' in variables.nodeSelector ||
    variables.terms.exists(term, items(term.?matchExpressions).exists(e, items(e.?values) == ['fargate'] && text(e.?operator) == 'In'))
  # A claimed pod may yet get a selector from a later webhook, and the API server calls again only
  # the webhooks that it called the first time.
  mayFix: |-
    variables.claimedByFargate || variables.nodeSelector.exists(key, !(key in ['kubernetes.io/os', 'kubernetes.io/arch']))
  # A webhook may have added a selector that the owner's template does not show.
  checksOwnedPod: variables.claimedByFargate

  allContainers: variables.containers + variables.initContainers
  containerPaths: |-
    variables.containers.transformList(i, c, '/spec/containers/' + string(i)) +
    variables.initContainers.transformList(i, c, '/spec/initContainers/' + string(i))
  privileges: |-
    [
      refusal('privileged containers', inContainers('/securityContext/privileged', isTrue(c.?securityContext.?privileged))),
      refusal('privilege escalation', inContainers('/securityContext/allowPrivilegeEscalation',
        isTrue(c.?securityContext.?allowPrivilegeEscalation))),
      refusal('added capabilities', inContainers('/securityContext/capabilities/add',
        !sets.contains(['NET_BIND_SERVICE', 'CAP_NET_BIND_SERVICE'], some(items(c.?securityContext.?capabilities.?add)))))
    ]
  hostAccess: |-
    [
      refusal('hostNetwork', at('/spec/hostNetwork', isTrue(variables.spec.?hostNetwork))),
      refusal('hostPID', at('/spec/hostPID', isTrue(variables.spec.?hostPID))),
      refusal('hostIPC', at('/spec/hostIPC', isTrue(variables.spec.?hostIPC))),
      refusal('host ports', inContainers('/ports', some(items(c.?ports)).exists(p, present(p.?hostPort) && p.hostPort != 0))),
      refusal('hostPath volumes', variables.allVolumes.transformList(i, v,
        present(v.?hostPath), '/spec/volumes/' + string(i) + '/hostPath')),
      refusal('inline CSI volumes', variables.allVolumes.transformList(i, v,
        needsNodeDriver(text(v.?csi.?driver)), '/spec/volumes/' + string(i) + '/csi'))
    ]
  accelerators: |-
    [
      refusal('GPUs or Inferentia', inContainers('/resources',
        [entries(c.?resources.?requests), entries(c.?resources.?limits)].exists(wanted,
          size(wanted) <= 32 && wanted.exists(name, isAccelerator(name) && amount(wanted[?name]) > 0.0))))
    ]
  # Fargate adds 256Mi to a pod's memory, and stops at 120Gi.
  sizes: |-
    [
      refusal('more than 16 vCPU', at('/spec/containers', exceeds('cpu', 16.0005))),
      refusal('more than 119.75Gi of memory', at('/spec/containers', exceeds('memory', 119.75 * 1073741824.0))),
      refusal('more than 175Gi of ephemeral storage', at('/spec/containers', exceeds('ephemeral-storage', 175.0 * 1073741824.0)))
    ]
  features: |-
    ([
      refusal('DaemonSets', at('', variables.daemon)),
      refusal('Windows', at('/spec', variables.windowsOnly)),
      refusal('EBS volumes', at('/spec/volumes', variables.usesEBS))
    ] + variables.privileges + variables.hostAccess + variables.accelerators + variables.sizes
    ).filter(f, size(f.fields) > 0)

  # For each alternative, the keys on which no Fargate node can meet it.
  unmet: variables.alternatives.map(a, a.filter(r, !matches(r, variables.fargateNode)).map(r, string(r.key)))
  labelRefused: size(variables.unmet) > 0 && variables.unmet.all(keys, size(keys) > 0)
  # Maps have no order, so the key to name is the least one.
  label: variables.unmet[0].min()
  refusals: |-
    variables.features + (!variables.labelRefused ? [] : [refusal(
      'the requirement on the node label ' + variables.label,
      [variables.label in variables.nodeSelector ? '/spec/nodeSelector/' + escape(variables.label) :
       size(variables.terms) > 0 ? variables.affinityPath : '/spec/nodeSelector'])])

  fires: variables.meantForFargate && size(variables.refusals) > 0
  risk: |-
    'pod is meant for Fargate, which does not support ' + variables.refusals.map(f, string(f.what)).join(', ') +
    ', so it will never run'
  remedy: |-
    variables.fixable
      ? 'move the selector to the annotation berth.dev/fargate-node-labels, from which Berth labels its node'
      : 'remove what Fargate refuses, or run it on EC2 with the pod annotation eks.amazonaws.com/compute-type: ec2'
  field: variables.refusals[0].fields[0]

  moved: |-
    variables.fargateLabelKeys.filter(key, key in variables.nodeSelector && !(key in variables.fargateNode.labels))
  fixable: |-
    size(variables.moved) > 0 && size(variables.features) == 0 &&
    (variables.selectorRequirements.filter(r, !(r.key in variables.moved)) + variables.runtimeRequirements)
      .all(r, matches(r, variables.fargateNode)) &&
    variables.termRequirements.exists(term, term.all(r, matches(r, variables.fargateNode)))
  fixesNatively: 'false'

  # A reinvoked webhook finds the pairs that it moved before, and adds to them.
  pairs: |-
    [string(text(variables.annotations[?'berth.dev/fargate-node-labels']))].filter(earlier, earlier != '') +
    variables.moved.map(key, key + '=' + string(text(variables.nodeSelector[?key])))
  patch: deselect(variables.moved) + annotate('berth.dev/fargate-node-labels', variables.pairs.join(','))
