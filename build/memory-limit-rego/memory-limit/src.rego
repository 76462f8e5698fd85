# METADATA
# title: Containers have a memory limit
# custom:
#   matchers:
#     kinds:
#       - apiGroups: [""]
#         kinds: [Pod]
#     namespaceSelector:
#       matchLabels: {academy: "yes"}
package memory_limit

violation contains {"msg": msg} if {
	some field in ["initContainers", "containers"]
	some container in input.review.object.spec[field]
	not container.resources.limits.memory
	msg := sprintf("container %q has no memory limit", [container.name])
}
