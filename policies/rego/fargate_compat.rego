# METADATA
# title: fargate-compat
# description: Catches Fargate workloads that use something which Fargate refuses.
package lib.rules.fargate_compat

import data.lib.admission
import data.lib.fargate
import data.lib.field
import data.lib.placement
import data.lib.requirement
import data.lib.resources
import data.lib.volumes
import data.lib.windows
import data.lib.workload

violation contains admission.violation({
	"name": "fargate-compat",
	"core": true,
	"risk": risk,
	"remedy": remedy,
	"fixable": fixable,
	"enforceable": admission.enforceable,
	"inherited": inherited,
}) if {
	# A webhook may have added a selector that the owner's template does not show.
	admission.checked_on_fargate
	fault
}

default inherited := false

inherited if {
	input.review.operation == "UPDATE"
	fault with input.review.object as input.review.oldObject
}

fault if {
	fargate.meant
	refusals != []
	admission.subject_to("fargate-compat")
}

# In the order in which the message lists them.
features := [feature |
	some feature in [
		"DaemonSets", "Windows", "EBS volumes",
		"privileged containers", "privilege escalation", "added capabilities",
		"hostNetwork", "hostPID", "hostIPC", "host ports", "hostPath volumes", "inline CSI volumes",
		"GPUs or Inferentia",
		"more than 16 vCPU", "more than 119.75Gi of memory", "more than 175Gi of ephemeral storage",
	]
	feature in uses
]

uses contains "DaemonSets" if workload.daemon

uses contains "Windows" if windows.only

uses contains "EBS volumes" if {
	volumes.may_attach
	volumes.uses_ebs
}

uses contains "privileged containers" if workload.all_containers[_].securityContext.privileged == true

uses contains "privilege escalation" if workload.all_containers[_].securityContext.allowPrivilegeEscalation == true

# Long lists are passed over here and below, as the CEL rule must to stay within its cost budget.
uses contains "added capabilities" if {
	added := workload.all_containers[_].securityContext.capabilities.add
	count(added) <= 128
	some capability in added
	not capability in {"NET_BIND_SERVICE", "CAP_NET_BIND_SERVICE"}
}

uses contains "hostNetwork" if workload.spec.hostNetwork == true

uses contains "hostPID" if workload.spec.hostPID == true

uses contains "hostIPC" if workload.spec.hostIPC == true

uses contains "host ports" if {
	some container in workload.all_containers
	count(container.ports) <= 128
	some port in container.ports
	not port.hostPort in {0, null}
}

uses contains "hostPath volumes" if is_object(workload.spec.volumes[_].hostPath)

# EFS is built into Fargate, and EBS is refused under its own name.
uses contains "inline CSI volumes" if {
	some volume in workload.spec.volumes
	not field.text(volume, ["csi", "driver"]) in {"", "efs.csi.aws.com", "ebs.csi.aws.com", "ebs.csi.eks.amazonaws.com"}
}

uses contains "GPUs or Inferentia" if {
	some container in workload.all_containers
	some side in ["requests", "limits"]
	wanted := field.map(container, ["resources", side])
	count(wanted) <= 32
	some name, quantity in wanted
	strings.any_prefix_match(name, ["nvidia.com/", "amd.com/gpu", "aws.amazon.com/neuron"])
	resources.amount(quantity) > 0
}

uses contains "more than 16 vCPU" if exceeds("cpu", 16.0005)

# Fargate adds 256Mi to a pod's memory, and stops at 120Gi.
uses contains "more than 119.75Gi of memory" if exceeds("memory", units.parse("122624Mi"))

uses contains "more than 175Gi of ephemeral storage" if exceeds("ephemeral-storage", units.parse("175Gi"))

exceeds(name, most) if resources.effective_request(name) > most

exceeds(name, most) if resources.amount(workload.spec.resources.requests[name]) > most

unmet_keys(requirements) := {r.key | some r in requirements; not requirement.matches(r, fargate.node)}

# Maps have no order, so the key to name is the least one.
refused_label := min(unmet_keys(placement.alternatives[0])) if {
	every alternative in placement.alternatives {
		count(unmet_keys(alternative)) > 0
	}
}

refusals := array.concat(features, [text | text := sprintf("the requirement on the node label %s", [refused_label])])

risk := sprintf("pod is meant for Fargate, which does not support %s, so it will never run", [concat(", ", refusals)])

remedy := "move the selector to the annotation berth.dev/fargate-node-labels, from which Berth labels its node" if {
	fixable
}

remedy := concat(" ", [
	"remove what Fargate refuses,",
	"or run it on EC2 with the pod annotation eks.amazonaws.com/compute-type: ec2",
]) if {
	not fixable
}

moved contains key if {
	some key in fargate.label_keys
	key in object.keys(workload.node_selector)
	not fargate.node.labels[key]
}

default fixable := false

fixable if {
	count(moved) > 0
	features == []
	unmet_keys(placement.selector_requirements) - moved == set()
	requirement.all_match(placement.runtime_requirements, fargate.node)
	some term in placement.term_requirements
	requirement.all_match(term, fargate.node)
}
