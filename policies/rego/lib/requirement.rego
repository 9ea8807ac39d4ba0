# METADATA
# description: A requirement is one nodeSelector entry or one match expression, as {key, operator, values}.
package lib.requirement

import data.lib.field

_same_as := {"beta.kubernetes.io/os": "kubernetes.io/os", "beta.kubernetes.io/arch": "kubernetes.io/arch"}

_new(key, operator, values) := {"key": object.get(_same_as, key, key), "operator": operator, "values": values}

of_selector(selector) := [_new(key, "In", [field.text(selector, key)]) | some key, _ in selector]

# A match on the node's name is per-node, just as one on its hostname is.
of_term(term) := array.concat(
	[_new(field.text(e, "key"), field.text(e, "operator"), field.list(e, "values")) | some e in term.matchExpressions],
	[_new("kubernetes.io/hostname", field.text(e, "operator"), field.list(e, "values")) | some e in term.matchFields],
)

admits_absence(r) if r.operator in {"NotIn", "DoesNotExist"}

admits(r, value) if {
	r.operator == "In"
	value in r.values
}

admits(r, value) if {
	r.operator == "NotIn"
	not value in r.values
}

admits(r, _) if r.operator == "Exists"

admits(r, value) if {
	r.operator == "Gt"
	_integer(value) > _bound(r)
}

admits(r, value) if {
	r.operator == "Lt"
	_integer(value) < _bound(r)
}

_bound(r) := _integer(r.values[0]) if count(r.values) == 1

# The groups have no braces, which Flux would take for its own variables.
_integer(digits) := to_number(regex.replace(digits, `^(-?)0*([0-9])`, "$1$2")) if {
	regex.match(`^-?[0-9]{1,18}$`, digits)
}

names(r, key, value) if {
	r.key == key
	r.operator == "In"
	value in r.values
}

# True when some node of a group in the facts may meet the requirement.
matches(r, group) if {
	some carried in group.labels[r.key]
	admits(r, carried)
}

# An empty list stands for any value.
matches(r, group) if {
	group.labels[r.key] == []
	r.operator != "DoesNotExist"
}

matches(r, group) if {
	admits_absence(r)
	_may_lack(group, r.key)
}

matches(r, group) if {
	strings.any_prefix_match(r.key, group.omitted)
	not group.labels[r.key]
}

_may_lack(group, key) if not group.labels[key]

_may_lack(group, key) if key in group.partial

all_match(requirements, group) if {
	every r in requirements {
		matches(r, group)
	}
}

# True when every node of the group meets the requirement.
always_matches(r, group) if {
	not group.labels[r.key]
	admits_absence(r)
	not strings.any_prefix_match(r.key, object.get(group, "omitted", []))
}

always_matches(r, group) if {
	_admits_all(r, group.labels[r.key])
	not _fails_where_absent(r, group)
}

_admits_all(r, []) if r.operator == "Exists"

_admits_all(r, values) if {
	values != []
	every value in values {
		admits(r, value)
	}
}

_fails_where_absent(r, group) if {
	r.key in group.partial
	not admits_absence(r)
}
