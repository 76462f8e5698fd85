package container_limits

import rego.v1

container(limits) := {"name": "web", "resources": {"limits": limits}}

test_allows_both_limits if {
	pod := {"kind": "Pod", "spec": {"containers": [container({"cpu": "1", "memory": "64Mi"})]}}
	count(violation) == 0 with input as pod
}

test_names_the_missing_limit if {
	deployment := {"kind": "Deployment", "spec": {"template": {"spec": {"containers": [container({"cpu": "1"})]}}}}
	violation == {{"msg": `container "web" has no memory limit`}} with input as {"review": {"object": deployment}}
}

test_checks_the_init_containers_of_a_cron_job if {
	job := {"spec": {"template": {"spec": {"initContainers": [{"name": "migrate"}]}}}}
	count(violation) == 2 with input as {"kind": "CronJob", "spec": {"jobTemplate": job}}
}
