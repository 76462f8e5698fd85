package memory_limit

review(spec) := {"review": {"object": {"kind": "Pod", "spec": spec}}}

test_allows_a_container_with_a_limit if {
	count(violation) == 0 with input as review({"containers": [{"name": "app", "resources": {"limits": {"memory": "64Mi"}}}]})
}

test_denies_an_init_container_with_none if {
	violation == {{"msg": `container "migrate" has no memory limit`}} with input as review({"initContainers": [{"name": "migrate"}]})
}
