package no_default_namespace

import rego.v1

pod(metadata) := {"kind": "Pod", "metadata": metadata, "spec": {}}

test_allows_another_namespace if {
	count(violation) == 0 with input as pod({"namespace": "shop"})
}

test_denies_the_default_namespace if {
	violation == {{"msg": "Pod may not run in the default namespace"}} with input as pod({"namespace": "default"})
}

test_denies_a_pod_that_names_no_namespace if {
	count(violation) == 1 with input as pod({})
}

test_ignores_cluster_scoped_objects if {
	count(violation) == 0 with input as {"kind": "Namespace", "metadata": {"name": "shop"}}
}
