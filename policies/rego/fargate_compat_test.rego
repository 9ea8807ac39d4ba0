package fargate_compat_test

import data.fixture_test as fixture
import data.lib.rules.fargate_compat

cpu(quantity) := {"resources": {"requests": {"cpu": quantity}}}

judge(spec) := fixture.outcome(violations) if {
	violations := fargate_compat.violation with input as fixture.request(spec) with data.inventory as inventory
}

inventory := fixture.inventory(
	{"fargate": {"nodeLabelKeys": ["tier"], "profiles": [{"name": "all", "selectors": [{"namespace": "sh?p*"}]}]}},
	{},
)

test_plain_pod if judge({}) == "clean"

test_zone if judge({"nodeSelector": {"topology.kubernetes.io/zone": "a"}}) == "clean"

test_listed_key if judge({"nodeSelector": {"tier": "apps"}}) == "fixable"

test_other_key if judge({"nodeSelector": {"tier": "apps", "pool": "general"}}) == "unfixable"

test_host_network if judge({"hostNetwork": true}) == "unfixable"

test_inline_driver if judge({"volumes": [{"csi": {"driver": "secrets-store.csi.k8s.io"}}]}) == "unfixable"

test_inline_efs if judge({"volumes": [{"csi": {"driver": "efs.csi.aws.com"}}]}) == "clean"

test_accepted_capability if {
	spec := {"containers": [{"securityContext": {"capabilities": {"add": ["NET_BIND_SERVICE"]}}}]}
	judge(spec) == "clean"
}

test_largest_size if judge({"containers": [cpu("15500m"), cpu(0.5)]}) == "clean"

test_too_large if judge({"containers": [cpu("15500m"), cpu(1)]}) == "unfixable"

test_profiles_never_claim_daemon_sets if {
	request := fixture.create(fixture.owner("DaemonSet", {"hostNetwork": true}))
	count(fargate_compat.violation) == 0 with input as request with data.inventory as inventory
}
