# All that differs by engine: chiefly how to reach the settings and facts, a claim, a volume and the clock.

# The CLI and the syncer's webhook.
berth:
  functions:
    claim(name): storage.claim(variables.podNamespace, name)
    volume(name): storage.volume(name)
  variables:
    guardrails: params
    factsCurrent: unexpired

kyverno:
  functions:
    # Its CLI reads files as they are, with nulls, and with {} where a list belongs.
    items(field): optional.ofNonZeroValue(field.orValue(dyn(null))).orValue([])
    entries(field): optional.ofNonZeroValue(field.orValue(dyn(null))).orValue({})
    text(field): optional.ofNonZeroValue(field.orValue(dyn(null))).orValue('')
    present(field): field.orValue(dyn(null)) != null
    # Claims are read live, because a cache misses those that a StatefulSet has only just made.
    claim(name): dyn(resource.Get('v1', 'persistentvolumeclaims', variables.podNamespace, name))
    volume(name): "variables.mayRead ? dyn(resource.Get('v1', 'persistentvolumes', '', name)) : dyn(null)"
    unexpired(guardrails): |-
      present(guardrails.?status.?validUntil) && timestamp(guardrails.status.validUntil) > time.now()
  variables:
    cached: optional.ofNonZeroValue(dyn(globalContext.Get('berth', ''))).orValue([]).filter(g, unexpired(g))
    # A context entry can die silently, so an empty or expired one is not believed.
    guardrails: |-
      size(variables.cached) > 0 ? variables.cached[0] :
      !variables.mayRead ? dyn({}) :
      optional.ofNonZeroValue(dyn(resource.Get('berth.dev/v1alpha1', 'clusterguardrails', '', 'default'))).orValue({})
    factsCurrent: unexpired(variables.guardrails)
    mayRead: 'true'
    # A webhook's match condition cannot read the settings. The chart, which knows them, does better.
    profilesSet: 'true'

# Laid over kyverno for the policies that deny or fix. A forbidden read is an error, which would deny
# the request or drop every fix, so they first ask whether Kyverno still has Berth's role. The
# Kyverno CLI names no user, and has nobody to ask.
kyverno-enforcing:
  variables:
    mayRead: |-
      request.?userInfo.?username.orValue('') == '' ||
      isTrue(dyn(resource.Post('authorization.k8s.io/v1', 'selfsubjectaccessreviews', {
        'apiVersion': dyn('authorization.k8s.io/v1'),
        'kind': dyn('SelfSubjectAccessReview'),
        'spec': dyn({'resourceAttributes': {'verb': 'get', 'group': 'berth.dev', 'resource': 'clusterguardrails', 'name': 'default'}})
      })).?status.?allowed)

# Laid over that for the policy that denies. Kyverno's own role usually covers claims, and the fixes
# rely on it, since asking would double the requests in a burst of pods.
kyverno-denying:
  functions:
    claim(name): |-
      variables.mayRead ? dyn(resource.Get('v1', 'persistentvolumeclaims', variables.podNamespace, name)) : dyn(null)

native:
  functions:
    claim(name): dyn(null)
    volume(name): dyn(null)
    # From Kubernetes 1.37, a patch cannot hold a list or a map that came from the object.
    patchable(expression): |-
      size(items(expression.?values)) == 0
        ? {'key': dyn(expression.key), 'operator': dyn(expression.operator)}
        : {'key': dyn(expression.key), 'operator': dyn(expression.operator), 'values': dyn(expression.values.map(value, value))}
  variables:
    guardrails: dyn(params)
    # There is no clock, but the API server has just stamped an object that is being created.
    factsCurrent: |-
      request.operation == 'CREATE' &&
      present(variables.facts.?validUntil) && present(variables.workload.?metadata.?creationTimestamp) &&
      timestamp(variables.facts.validUntil) > timestamp(variables.workload.metadata.creationTimestamp)
