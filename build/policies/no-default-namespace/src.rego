# METADATA
# title: Workloads stay out of the default namespace
# description: Quotas, network policies and access are set by namespace, and everyone shares `default`.
# custom:
#   matchers:
#     kinds:
#       - apiGroups: ["", apps, batch]
#         kinds: [Pod, Deployment, StatefulSet, DaemonSet, Job, CronJob]
#     excludedNamespaces: [kube-system]
package no_default_namespace

import rego.v1

import data.lib.core
import data.lib.workloads

violation contains {"msg": msg} if {
	workloads.pod_spec
	core.namespace == "default"
	msg := sprintf("%s may not run in the default namespace", [core.kind])
}
