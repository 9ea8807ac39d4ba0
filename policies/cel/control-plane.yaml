summary: Catches control-plane selectors and tolerations that match no node of this cluster.
core: true
order: 30
canary:
  spec:
    nodeSelector: {kubernetes.io/os: linux, node-role.kubernetes.io/master: berth-canary}

functions:
  # kubernetes.io/role also marks workers, and so does a role label set to false.
  asksForRole(r): |-
    r.key == 'kubernetes.io/role'
      ? r.operator == 'In' && size(r.values) > 0 && sets.contains(['master', 'control-plane'], r.values)
      : r.key in variables.roleKeys && (r.operator == 'Exists' || r.operator == 'In' && r.values != ['false'])
  # A spelling of the role that misses some of this cluster's control-plane nodes.
  isStale(r): asksForRole(r) && !variables.nodes.all(node, matches(r, node))
  looksLikeRole(name): name.contains('role') || name.contains('controlplane')

variables:
  applies: |-
    present(variables.spec.?runtimeClassName) ||
    variables.nodeSelector.exists(key, looksLikeRole(key)) ||
    variables.terms.exists(term, items(term.?matchExpressions).exists(e, looksLikeRole(text(e.?key))))

  # In the order in which the fix prefers them.
  roleKeys: |-
    [
      'node-role.kubernetes.io/control-plane',
      'node-role.kubernetes.io/controlplane',
      'node-role.kubernetes.io/master',
      'node.kubernetes.io/microk8s-controlplane',
      'kubernetes.io/role'
    ]
  roleTaints: |-
    ['node-role.kubernetes.io/control-plane', 'node-role.kubernetes.io/controlplane', 'node-role.kubernetes.io/master']
  accessTaints: variables.roleTaints + ['node-role.kubernetes.io/etcd']
  nodes: variables.groups.filter(g, g.controlPlane)

  fires: |-
    variables.nodesKnown && !isTrue(variables.facts.?controlPlaneOverflow) &&
    size(variables.alternatives) > 0 && variables.alternatives.all(a, a.exists(r, asksForRole(r))) &&
    !variables.permitted.exists(g, g.controlPlane)

  staleKeys: |-
    variables.roleKeys.filter(key, variables.alternatives.exists(a, a.exists(r, r.key == key && isStale(r))))
  roleKey: |-
    (variables.roleKeys.filter(key, variables.nodes.all(g, key in g.labels && !(key in g.?partial.orValue([])))) +
     variables.roleKeys.filter(key, variables.nodes.exists(g, key in g.labels)) +
     variables.roleKeys)[0]
  # Exists, because the value is empty on some distributions and true on others.
  role: |-
    variables.roleKey == 'kubernetes.io/role'
      ? {'key': dyn(variables.roleKey), 'operator': dyn('In'), 'values': dyn(['master', 'control-plane'])}
      : {'key': dyn(variables.roleKey), 'operator': dyn('Exists')}
  otherRequirements: variables.alternatives.map(a, a.filter(r, !isStale(r)))
  # The nodes that the pod selects once its role is spelled right, and what then keeps it off each.
  candidates: |-
    variables.nodes.filter(g,
      variables.roleKey in g.labels && variables.otherRequirements.exists(a, a.all(r, matches(r, g))))
  barriers: variables.candidates.map(g, g.?taints.orValue([]).filter(t, !tolerated(t)))
  firstBarriers: 'size(variables.barriers) == 0 ? [] : variables.barriers[0].map(t, t.key + ":" + t.effect)'

  risk: |-
    'pod asks for a control-plane node, but ' +
    (size(variables.nodes) == 0 ? 'this cluster has none' :
     size(variables.candidates) == 0 ? 'none here meets its other requirements' :
     size(variables.staleKeys) > 0 ? 'its requirement on ' + variables.staleKeys[0] + ' does not match those here' :
     'does not tolerate the taints of those here') +
    ', so it will never run'
  remedy: |-
    size(variables.nodes) == 0 ? 'remove the control-plane requirement' :
    size(variables.candidates) == 0 ? 'compare its selector and affinity with the labels of those nodes' :
    ((size(variables.staleKeys) == 0 ? [] : ['require ' + variables.roleKey +
        (variables.roleKey == 'kubernetes.io/role' ? ' In [master, control-plane]' : ' with the operator Exists')]) +
     (size(variables.firstBarriers) == 0 ? [] : ['tolerate ' + variables.firstBarriers.join(', ')])).join(' and ')
  selectorRoles: variables.selectorRequirements.filter(r, asksForRole(r)).map(r, r.key)
  staleSelectors: variables.selectorRequirements.filter(r, isStale(r)).map(r, r.key)
  field: |-
    size(variables.staleKeys) == 0 && size(variables.candidates) > 0 ? '/spec/tolerations' :
    size(variables.staleSelectors) > 0 ? '/spec/nodeSelector/' + escape(variables.staleSelectors[0]) :
    size(variables.selectorRoles) > 0 ? '/spec/nodeSelector/' + escape(variables.selectorRoles[0]) :
    variables.affinityPath

  # The fix translates access to the control plane. It never grants it.
  hasAccess: |-
    variables.tolerations.exists(t, isBlanket(t) || t.key in variables.roleTaints && t.effect != 'PreferNoSchedule')
  fixable: |-
    !variables.runtimeRequirements.exists(r, isStale(r)) &&
    variables.barriers.exists(taints, taints.all(t, variables.hasAccess && t.key in variables.accessTaints))

  missingTolerations: |-
    !variables.hasAccess ? [] :
    (variables.accessTaints.map(key, {'key': key, 'operator': 'Exists', 'effect': 'NoSchedule'}) +
     variables.accessTaints.map(key, {'key': key, 'operator': 'Exists', 'effect': 'NoExecute'})).filter(missing,
      variables.barriers.exists(taints, taints.exists(t, t.key == missing.key && t.effect == missing.effect)))
  keptExpressions: variables.terms.map(term, items(term.?matchExpressions).filter(e, [requirementOf(e)].all(r, !isStale(r))))
  patch: |-
    deselect(variables.staleSelectors) +
    (size(variables.terms) == 0 && size(variables.staleSelectors) > 0 ? firstTerm(variables.role) : []) +
    variables.terms.transformList(i, term,
      !isEmpty(term) &&
        (size(variables.staleSelectors) > 0 || size(variables.keptExpressions[i]) < size(items(term.?matchExpressions))),
      set(expressionsPath(i), variables.keptExpressions[i].map(e, patchable(e)).filter(e, e != variables.role) + [variables.role])) +
    (size(variables.missingTolerations) > 0 && size(items(variables.spec.?tolerations)) == 0 ? [set('/spec/tolerations', [])] : []) +
    variables.missingTolerations.map(t, set('/spec/tolerations/-', t))
