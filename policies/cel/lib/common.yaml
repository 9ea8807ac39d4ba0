# What the rules share: a reading of the workload, of the settings and of the facts.
#
# CEL has no functions of its own, so those below are expanded in place wherever they are called.
# Variables are lazy: a policy carries, and an engine evaluates, only those that a rule reaches.
# Everything here must compile for the oldest API server that Berth supports, which has no
# cel.bind, flatten or distinct.

functions:
  # Read every optional field through one of these. engines.yaml has forms that also take a null.
  items(field): field.orValue([])
  entries(field): field.orValue({})
  text(field): field.orValue('')
  present(field): field.hasValue()
  isTrue(field): field.orValue(false) == true

  distinct(strings): strings.transformList(at, item, strings.indexOf(item) == at, item)

  # \Q and \E keep all of a pattern literal but its wildcards.
  glob(pattern, subject): >-
    pattern == subject ||
    (pattern.contains('*') || pattern.contains('?')) &&
    subject.matches('^\\Q' + pattern.replace('*', '\\E.*\\Q').replace('?', '\\E.\\Q') + '\\E$')

  listed(name, commaList): commaList.matches('(^|,)\\s*' + name + '\\s*(,|$)')

  # A requirement is one nodeSelector entry or one match expression.
  requirement(name, op, allowed): |-
    {
      'key': dyn(name in ['beta.kubernetes.io/os', 'beta.kubernetes.io/arch'] ? name.substring(5) : name),
      'operator': dyn(op),
      'values': dyn(allowed)
    }
  requirementOf(expression): >-
    requirement(text(expression.?key), text(expression.?operator), items(expression.?values))
  requirementsOf(selector): >-
    selector.transformList(label, wanted, requirement(label, 'In', [wanted == null ? '' : wanted]))

  admitsAbsence(r): r.operator in ['NotIn', 'DoesNotExist']
  admits(r, value): |-
    r.operator == 'In' ? value in r.values :
    r.operator == 'NotIn' ? !(value in r.values) :
    r.operator in ['Gt', 'Lt']
      ? size(r.values) == 1 && [[dyn(value), dyn(r.values[0])]].all(pair,
          pair.all(digits, digits.matches('^-?[0-9]{1,18}$')) &&
          (r.operator == 'Gt' ? int(pair[0]) > int(pair[1]) : int(pair[0]) < int(pair[1])))
      : r.operator == 'Exists'

  # True when some node of a group in the facts may meet the requirement.
  matches(r, group): |-
    r.key in group.labels
      ? (size(group.labels[r.key]) == 0
          ? r.operator != 'DoesNotExist'
          : group.labels[r.key].exists(carried, admits(r, carried))) ||
        admitsAbsence(r) && r.key in group.?partial.orValue([])
      : admitsAbsence(r) || group.?omitted.orValue([]).exists(prefix, r.key.startsWith(prefix))
  # True when every node of the group meets it.
  alwaysMatches(r, group): |-
    r.key in group.labels
      ? (size(group.labels[r.key]) == 0
          ? r.operator == 'Exists'
          : group.labels[r.key].all(carried, admits(r, carried))) &&
        (admitsAbsence(r) || !(r.key in group.?partial.orValue([])))
      : admitsAbsence(r) && !group.?omitted.orValue([]).exists(prefix, r.key.startsWith(prefix))
  # True for nodes of Windows, macOS or any other system but Linux.
  isForeign(group): group.windows || group.labels[?'kubernetes.io/os'].orValue([]).exists(system, system != 'linux')

  tolerates(t, taint): |-
    (t.key == '' || t.key == taint.key) && (t.effect == '' || t.effect == taint.effect) &&
    (t.operator == 'Exists' || t.operator in ['', 'Equal'] && t.value == taint.value)
  tolerated(taint): variables.tolerations.exists(toleration, tolerates(toleration, taint))
  isBlanket(t): t.key == '' && t.operator == 'Exists' && t.effect in ['', 'NoSchedule']

  namesSystem(r, system): r.key == 'kubernetes.io/os' && r.operator == 'In' && system in r.values
  isBuild(r): r.key == 'node.kubernetes.io/windows-build'

  # A quantity is a number in many files. One that the API would refuse counts as nothing.
  amount(field): |-
    [string(text(field))].map(written,
      isQuantity(written) && !written.startsWith('-') ? quantity(written).asApproximateFloat() : 0.0)[0]
  # A lone limit becomes the request when the pod is created.
  requestOf(container, name): >-
    amount(container.?resources.?requests[?name].or(container.?resources.?limits[?name]))
  isSidecar(container): container.?restartPolicy.orValue('') == 'Always'
  runningRequest(name): |-
    ([0.0] + (variables.containers + variables.sidecars).map(running, requestOf(running, name))).sum()
  # An init container runs alone, but for the sidecars started before it.
  effectiveRequest(name): |-
    ([runningRequest(name)] + variables.initContainers.transformList(turn, init, !isSidecar(init),
      ([0.0] + variables.initContainers.transformList(before, beside,
        before == turn || before < turn && isSidecar(beside), requestOf(beside, name))).sum())).max()

  # Works on a pod's volume and on a PersistentVolume's spec.
  driverOf(source): |-
    present(source.?awsElasticBlockStore) ? 'kubernetes.io/aws-ebs' :
    present(source.?gcePersistentDisk) ? 'kubernetes.io/gce-pd' :
    present(source.?azureDisk) ? 'kubernetes.io/azure-disk' :
    present(source.?cinder) ? 'kubernetes.io/cinder' :
    text(source.?csi.?driver)
  attaches(v): present(v.?persistentVolumeClaim) || present(v.?ephemeral) || driverOf(v) != ''
  # The API accepts any text as a claim's name, and looking up some texts is an error.
  isObjectName(name): size(name) <= 253 && name.matches('^[a-z0-9][-.a-z0-9]*$')

  # Patches. A path starts at the pod, wherever the workload keeps its template.
  escape(name): name.replace('~', '~0').replace('/', '~1')
  add(pointer, content): "{'op': dyn('add'), 'path': dyn(pointer), 'value': dyn(content)}"
  set(pointer, content): add(variables.podPath + pointer, content)
  remove(pointer): "{'op': dyn('remove'), 'path': dyn(variables.podPath + pointer)}"
  ensure(field, pointer): 'present(field) ? [] : [set(pointer, {})]'
  select(name, wanted): |-
    ensure(variables.spec.?nodeSelector, '/spec/nodeSelector') + [set('/spec/nodeSelector/' + escape(name), wanted)]
  deselect(names): |-
    size(names) > 0 && size(names) == size(variables.nodeSelector)
      ? [remove('/spec/nodeSelector')]
      : names.map(gone, remove('/spec/nodeSelector/' + escape(gone)))
  annotate(name, content): |-
    ensure(variables.pod.?metadata, '/metadata') +
    ensure(variables.pod.?metadata.?annotations, '/metadata/annotations') +
    [set('/metadata/annotations/' + escape(name), content)]

  isEmpty(term): size(items(term.?matchExpressions)) + size(items(term.?matchFields)) == 0
  expressionsPath(index): variables.affinityPath + '/nodeSelectorTerms/' + string(index) + '/matchExpressions'
  # One of the pod's own expressions, in a form that a patch can hold.
  patchable(expression): expression
  firstTerm(expression): |-
    ensure(variables.spec.?affinity, '/spec/affinity') +
    ensure(variables.spec.?affinity.?nodeAffinity, '/spec/affinity/nodeAffinity') +
    [set(variables.affinityPath, {'nodeSelectorTerms': [{'matchExpressions': [expression]}]})]
  # An empty term matches no node, and would start to match if it gained an expression.
  requireInEveryTerm(expression): |-
    size(variables.terms) == 0 ? firstTerm(expression) :
    variables.terms.transformList(nth, each, !isEmpty(each),
      size(items(each.?matchExpressions)) == 0
        ? set(expressionsPath(nth), [expression])
        : set(expressionsPath(nth) + '/-', expression))
  notIn(name, unwanted): "{'key': dyn(name), 'operator': dyn('NotIn'), 'values': dyn([unwanted])}"

variables:
  # --- Settings and facts

  settings: entries(variables.guardrails.?spec)
  facts: entries(variables.guardrails.?status)
  groups: items(variables.facts.?groups)
  # Storage and runtime classes can be known while nodes are not, as in a check of files.
  nodesKnown: variables.facts.?nodes.?total.orValue(0) > 0
  fargateProfiles: items(variables.settings.?fargate.?profiles)
  profilesSet: size(variables.fargateProfiles) > 0
  fargateLabelKeys: items(variables.settings.?fargate.?nodeLabelKeys)

  # --- The workload

  workload: dyn(object)
  kind: variables.workload.?kind.orValue('')
  pod: |-
    variables.kind == 'Pod' ? variables.workload :
    entries(variables.kind == 'CronJob'
      ? variables.workload.?spec.?jobTemplate.?spec.?template
      : variables.workload.?spec.?template)
  podPath: |-
    variables.kind == 'Pod' ? '' :
    variables.kind == 'CronJob' ? '/spec/jobTemplate/spec/template' : '/spec/template'
  spec: entries(variables.pod.?spec)
  podNamespace: optional.ofNonZeroValue(text(variables.workload.?metadata.?namespace)).orValue('default')
  labels: entries(variables.pod.?metadata.?labels)
  annotations: entries(variables.pod.?metadata.?annotations)
  controllers: items(variables.workload.?metadata.?ownerReferences).filter(o, isTrue(o.?controller))
  daemon: variables.kind == 'DaemonSet' || variables.controllers.exists(o, text(o.?kind) == 'DaemonSet')

  containers: items(variables.spec.?containers)
  initContainers: items(variables.spec.?initContainers)
  sidecars: variables.initContainers.filter(c, isSidecar(c))

  # Engines stop an expression that costs too much, and then deny the request. These bounds keep
  # every expression within the budget, and a workload past them is not judged.
  withinLimits: |-
    variables.partsWithinLimits && size(items(variables.spec.?tolerations)) <= 64 && size(variables.nodeSelector) <= 256 &&
    (size(variables.terms) == 0 || variables.termsWithinLimits)
  partsWithinLimits: |-
    size(variables.containers) <= 256 && size(variables.initContainers) <= 48 && size(variables.labels) <= 256 &&
    size(variables.allVolumes) + size(variables.claimTemplates) <= 256 &&
    (size(variables.allVolumes) <= 128 || size(variables.allVolumes.filter(v, attaches(v))) <= 128)
  termsWithinLimits: |-
    size(variables.terms) <= 256 &&
    variables.terms.map(term,
      size(variables.nodeSelector) + size(items(term.?matchExpressions)) + size(items(term.?matchFields))).sum() <= 256 &&
    variables.terms.map(term, ([0] + items(term.?matchExpressions).map(e, size(items(e.?values)))).sum()).sum() <= 2048

  # --- Required constraints

  runtimeName: text(variables.spec.?runtimeClassName)
  runtime: entries(variables.facts.?runtimeClasses[?variables.runtimeName])
  # The API server merges a RuntimeClass into a pod, but not into a template.
  runtimeKnown: |-
    variables.runtimeName == '' || variables.runtimeName in entries(variables.facts.?runtimeClasses) ||
    variables.kind == 'Pod' && present(variables.workload.?metadata.?uid)
  constraintsKnown: variables.runtimeKnown || variables.nodesKnown

  nodeSelector: entries(variables.spec.?nodeSelector)
  affinityPath: "'/spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution'"
  terms: >-
    items(variables.spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms)

  runtimeRequirements: requirementsOf(entries(variables.runtime.?nodeSelector))
  selectorRequirements: requirementsOf(variables.nodeSelector)
  # A match on the node's name is per-node, just as one on its hostname is.
  termRequirements: |-
    size(variables.terms) == 0 ? [[]] :
    variables.terms.filter(term, !isEmpty(term)).map(term,
      items(term.?matchExpressions).map(e, requirementOf(e)) +
      items(term.?matchFields).map(e, requirement('kubernetes.io/hostname', text(e.?operator), items(e.?values))))
  # A node must meet every requirement of one alternative. With none, no node will do.
  alternatives: >-
    variables.termRequirements.map(term, term + variables.selectorRequirements + variables.runtimeRequirements)

  tolerations: |-
    (items(variables.spec.?tolerations) + items(variables.runtime.?tolerations)).map(t,
      {'key': text(t.?key), 'operator': text(t.?operator), 'value': text(t.?value), 'effect': text(t.?effect)})

  selected: variables.groups.filter(g, variables.alternatives.exists(a, a.all(r, matches(r, g))))
  # The groups that the pod may run on. A fix that narrows placement must leave one.
  permitted: variables.selected.filter(g, items(g.?taints).all(t, tolerated(t)))
  # Of those, the ones where a pod that is not meant for Fargate or a virtual node would work.
  usable: |-
    variables.permitted.filter(g, g.kind in ['ordinary', 'hybrid'] && (!isForeign(g) || g.windows && variables.declaredWindows))

  # --- Windows

  windowsOnly: |-
    variables.spec.?os.?name.orValue('') == 'windows' ||
    ([variables.spec] + variables.containers + variables.initContainers).exists(c,
      isTrue(c.?securityContext.?windowsOptions.?hostProcess))
  declaredWindows: |-
    variables.windowsOnly ||
    variables.alternatives.exists(a, a.exists(r,
      namesSystem(r, 'windows') ||
      r.key == 'kubernetes.io/os' && r.operator == 'NotIn' && 'linux' in r.values ||
      isBuild(r) && !admitsAbsence(r)))

  # --- Fargate

  # All that a Fargate node carries when its pod is scheduled. An empty list is any value.
  fargateNode: |-
    dyn({'labels': {
      'eks.amazonaws.com/compute-type': ['fargate'],
      'kubernetes.io/os': ['linux'],
      'kubernetes.io/arch': ['amd64'],
      'kubernetes.io/hostname': [],
      'topology.kubernetes.io/zone': [],
      'topology.kubernetes.io/region': [],
      'failure-domain.beta.kubernetes.io/zone': [],
      'failure-domain.beta.kubernetes.io/region': []
    }})
  claimedByFargate: |-
    variables.spec.?schedulerName.orValue('') == 'fargate-scheduler' ||
    'eks.amazonaws.com/fargate-profile' in variables.labels
  matchesProfile: |-
    variables.fargateProfiles.exists(profile, profile.selectors.exists(s,
      glob(s['namespace'], variables.podNamespace) &&
      entries(s.?labels).all(key, value, variables.labels.exists(k,
        glob(key, k) && glob(value, text(variables.labels[?k])))))) &&
    !variables.daemon && variables.annotations[?'eks.amazonaws.com/compute-type'].orValue('') != 'ec2'
  meantForFargate: |-
    variables.claimedByFargate || variables.matchesProfile ||
    size(variables.alternatives) > 0 && variables.alternatives.all(a, a.exists(r,
      r.key == 'eks.amazonaws.com/compute-type' && r.operator == 'In' && r.values == ['fargate']))

  # --- Volumes

  claimTemplates: "variables.kind == 'StatefulSet' ? items(variables.workload.?spec.?volumeClaimTemplates) : []"
  claimTemplateNames: variables.claimTemplates.map(t, text(t.?metadata.?name))
  allVolumes: items(variables.spec.?volumes)
  mayAttach: size(variables.claimTemplates) > 0 || variables.allVolumes.exists(v, attaches(v))
  # A claim template replaces the volume of its name.
  volumes: |-
    variables.allVolumes.filter(v,
      size(variables.claimTemplates) == 0 || !(text(v.?name) in variables.claimTemplateNames))
  claimNames: variables.volumes.map(v, text(v.?persistentVolumeClaim.?claimName)).filter(name, isObjectName(name))
  claims: |-
    distinct(variables.claimNames).map(name, claim(name)).filter(c, c != null) +
    variables.claimTemplates +
    variables.volumes.filter(v, present(v.?ephemeral.?volumeClaimTemplate)).map(v, v.ephemeral.volumeClaimTemplate)
  boundVolumes: |-
    variables.claims.map(c, isObjectName(text(c.?spec.?volumeName)) ? volume(c.spec.volumeName) : dyn(null))
  # The old annotation outranks the field. An empty class means none, and an absent one the default.
  claimClasses: |-
    variables.claims.map(c,
      present(c.?metadata.?annotations[?'volume.beta.kubernetes.io/storage-class'])
        ? c.metadata.annotations['volume.beta.kubernetes.io/storage-class'] :
      present(c.?spec.?storageClassName) ? c.spec.storageClassName : text(variables.facts.?defaultStorageClass))
  # One disk listed twice is one attachment. An inline CSI volume is always a disk of its own.
  diskIDs: |-
    variables.volumes.map(v, string(text(
      v.?awsElasticBlockStore.?volumeID.or(v.?gcePersistentDisk.?pdName).or(v.?azureDisk.?diskURI).or(v.?cinder.?volumeID))))
  inlineDisks: |-
    variables.volumes.transformList(i, v, driverOf(v) != '',
      driverOf(v) + ' ' + (variables.diskIDs[i] == '' || size(variables.diskIDs[i]) > 400 ? string(i) : variables.diskIDs[i]))
  # The driver of each distinct volume.
  volumeDrivers: |-
    variables.boundVolumes.transformList(i, bound,
      bound != null ? driverOf(entries(bound.?spec)) : text(variables.facts.?storageClasses[?variables.claimClasses[i]])) +
    distinct(variables.inlineDisks).map(disk, disk.split(' ')[0])

  # EBS comes first.
  drivers: |-
    [{
      'title': dyn('EBS'),
      'names': dyn(['ebs.csi.aws.com', 'ebs.csi.eks.amazonaws.com', 'kubernetes.io/aws-ebs']),
      'resource': dyn(variables.settings.?attachments.?resource.orValue('eks.ebsnodeoperator/attachments'))
    }] +
    items(variables.settings.?attachments.?drivers).map(d,
      {'title': dyn(d.name), 'names': dyn([d.name] + items(d.?aliases)), 'resource': dyn(d.resource)})
  demands: |-
    variables.drivers.map(d, {
      'title': d.title,
      'resource': d.resource,
      'volumes': dyn(size(variables.volumeDrivers.filter(name, name in d.names))),
      'requested': dyn(effectiveRequest(d.resource))
    })
  usesEBS: variables.mayAttach && variables.volumeDrivers.exists(name, name in variables.drivers[0].names)
