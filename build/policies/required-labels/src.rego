# METADATA
# title: Workloads carry the required labels
# description: Labels say what a workload is and whom to call about it.
# custom:
#   matchers:
#     kinds:
#       - apiGroups: ["", apps, batch]
#         kinds: [Pod, Deployment, StatefulSet, DaemonSet, Job, CronJob]
#     excludedNamespaces: [kube-system]
#   parameters:
#     labels:
#       type: array
#       description: The keys that every workload needs.
#       items: {type: string}
#       default: [app, team]
package required_labels

import rego.v1

import data.lib.core
import data.lib.workloads

violation contains {"msg": msg} if {
	workloads.pod_spec
	some key in core.parameter("labels", ["app", "team"])
	not core.resource.metadata.labels[key]
	msg := sprintf("label %q is missing", [key])
}
