package required_labels

import rego.v1

pod(labels) := {"kind": "Pod", "metadata": {"labels": labels}, "spec": {}}

test_allows_a_pod_with_both_labels if {
	count(violation) == 0 with input as pod({"app": "web", "team": "shop"})
}

test_names_the_missing_label if {
	violation == {{"msg": `label "team" is missing`}} with input as pod({"app": "web"})
}

test_takes_the_labels_from_parameters if {
	request := {"review": {"object": pod({"app": "web"})}, "parameters": {"labels": ["cost-centre"]}}
	violation == {{"msg": `label "cost-centre" is missing`}} with input as request
}

test_ignores_other_kinds if {
	count(violation) == 0 with input as {"kind": "ConfigMap", "metadata": {}}
}
