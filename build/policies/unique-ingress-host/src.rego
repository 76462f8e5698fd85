# METADATA
# title: No two Ingresses claim one host
# description: The second Ingress for a host can take over the traffic of the first.
# custom:
#   matchers:
#     kinds:
#       - apiGroups: [networking.k8s.io]
#         kinds: [Ingress]
package unique_ingress_host

import rego.v1

import data.lib.core

violation contains {"msg": msg} if {
	core.kind == "Ingress"
	host := core.resource.spec.rules[_].host
	data.inventory.namespace[namespace][_].Ingress[name].spec.rules[_].host == host
	[namespace, name] != [core.namespace, core.name]
	msg := sprintf("host %q is also claimed by Ingress %s/%s", [host, namespace, name])
}
