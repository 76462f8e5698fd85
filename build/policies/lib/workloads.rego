package lib.workloads

import rego.v1

import data.lib.core

# conftest ignores the matchers in METADATA, so the rules check the kind too.
pod_spec := core.resource.spec if {
	core.kind == "Pod"
} else := core.resource.spec.template.spec if {
	core.kind in {"Deployment", "StatefulSet", "DaemonSet", "Job"}
} else := core.resource.spec.jobTemplate.spec.template.spec if {
	core.kind == "CronJob"
}

containers contains container if some container in pod_spec.containers

containers contains container if some container in pod_spec.initContainers
