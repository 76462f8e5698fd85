# METADATA
# title: Containers have CPU and memory limits
# description: A container with no limit can starve the others on its node.
# custom:
#   matchers:
#     kinds:
#       - apiGroups: ["", apps, batch]
#         kinds: [Pod, Deployment, StatefulSet, DaemonSet, Job, CronJob]
#     excludedNamespaces: [kube-system]
package container_limits

import rego.v1

import data.lib.workloads

violation contains {"msg": msg} if {
	some container in workloads.containers
	some resource in ["cpu", "memory"]
	not container.resources.limits[resource]
	msg := sprintf("container %q has no %s limit", [container.name, resource])
}
