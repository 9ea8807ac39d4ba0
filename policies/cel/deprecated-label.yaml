summary: Replaces requirements on deprecated beta node labels.
order: 10
canary:
  spec:
    nodeSelector: {kubernetes.io/os: linux, beta.kubernetes.io/os: linux}

functions:
  isDeprecated(name): name.startsWith('beta.kubernetes.io/') || name.startsWith('failure-domain.beta.kubernetes.io/')
  # The kubelet sets both forms of these, and the other rules read them as one.
  isPlatform(name): name in ['beta.kubernetes.io/os', 'beta.kubernetes.io/arch']
  stableKey(name): variables.stable[?name].orValue(name)

variables:
  applies: |-
    variables.nodeSelector.exists(key, isDeprecated(key)) ||
    variables.terms.exists(term, items(term.?matchExpressions).exists(e, isDeprecated(text(e.?key))))

  stable: |-
    {
      'beta.kubernetes.io/os': 'kubernetes.io/os',
      'beta.kubernetes.io/arch': 'kubernetes.io/arch',
      'beta.kubernetes.io/instance-type': 'node.kubernetes.io/instance-type',
      'failure-domain.beta.kubernetes.io/zone': 'topology.kubernetes.io/zone',
      'failure-domain.beta.kubernetes.io/region': 'topology.kubernetes.io/region'
    }
  selectorKeys: variables.nodeSelector.filter(key, isDeprecated(key)).map(key, string(key))
  # For each term, its deprecated keys, and its expressions as they read with stable keys.
  termKeys: |-
    variables.terms.map(term, items(term.?matchExpressions).map(e, string(text(e.?key))).filter(key, isDeprecated(key)))
  renamed: |-
    variables.terms.map(term, items(term.?matchExpressions).map(e,
      size(items(e.?values)) == 0
        ? {'key': dyn(stableKey(text(e.?key))), 'operator': dyn(text(e.?operator))}
        : {'key': dyn(stableKey(text(e.?key))), 'operator': dyn(text(e.?operator)), 'values': dyn(e.values)}))
  # A term that repeats a stable one is a fallback for old nodes, and the pod does not depend on it.
  stableTerms: |-
    variables.renamed.transformList(i, term,
      size(variables.termKeys[i]) == 0 && size(items(variables.terms[i].?matchFields)) == 0, term)
  faultyTerms: |-
    variables.renamed.transformList(i, term, size(variables.termKeys[i]) > 0 && !(term in variables.stableTerms), i)

  fires: size(variables.selectorKeys) + size(variables.faultyTerms) > 0
  # Maps have no order, so the key to name is the least one.
  label: 'size(variables.selectorKeys) > 0 ? variables.selectorKeys.min() : variables.termKeys[variables.faultyTerms[0]][0]'
  risk: "'pod depends on the deprecated node label ' + variables.label + ', which newer nodes may not carry'"
  remedy: "variables.label in variables.stable ? 'use ' + variables.stable[variables.label] : 'use a label of your own'"
  field: |-
    size(variables.selectorKeys) > 0
      ? '/spec/nodeSelector/' + escape(variables.label)
      : expressionsPath(variables.faultyTerms[0])
  exposed: variables.groups.exists(g, !g.remembered && !(variables.label in g.labels))

  used: |-
    variables.stable.filter(key, key in variables.selectorKeys || variables.faultyTerms.exists(i, key in variables.termKeys[i]))
  negated: |-
    variables.used.filter(key, variables.terms.exists(term, items(term.?matchExpressions).exists(e,
      text(e.?key) == key && text(e.?operator) in ['NotIn', 'DoesNotExist'])))
  # Every node that the old key lets the pod onto must answer the same under the new one, which
  # may add ordinary nodes, but no hybrid, virtual or Fargate ones.
  nodesAgree: |-
    variables.used.all(key, variables.groups.all(g,
      g.labels[?key] == g.labels[?variables.stable[key]] ||
      !(key in g.labels) && !(key in variables.negated) && (g.kind == 'ordinary' && variables.mayWiden || isPlatform(key))))
  # A pod that reaches no Linux node today may be meant for another system, which more nodes would hide.
  mayWiden: size(variables.permitted) == 0 || size(variables.usable) > 0
  # A negation also admits nodes that lack the old key, and a pool of those may have scaled to zero.
  negatesSafely: variables.negated.all(key, isPlatform(key))
  # The API server refuses a pod whose selector contradicts that of its RuntimeClass.
  fixable: |-
    variables.selectorKeys.all(key, key in variables.stable &&
      [variables.nodeSelector, entries(variables.runtime.?nodeSelector)].all(selector,
        selector[?variables.stable[key]].orValue(variables.nodeSelector[key]) == variables.nodeSelector[key])) &&
    variables.faultyTerms.all(i, variables.termKeys[i].all(key, key in variables.stable)) &&
    variables.negatesSafely && variables.nodesAgree
  patch: |-
    variables.selectorKeys.map(key, set('/spec/nodeSelector/' + escape(variables.stable[key]), text(variables.nodeSelector[?key]))) +
    variables.selectorKeys.map(key, remove('/spec/nodeSelector/' + escape(key))) +
    variables.faultyTerms.map(i, set(expressionsPath(i), variables.renamed[i].map(e, patchable(e))))
