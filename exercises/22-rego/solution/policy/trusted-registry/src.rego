# METADATA
# title: Images come from the academy's registry
# custom:
#   matchers:
#     kinds:
#       - apiGroups: [""]
#         kinds: [Pod]
package trusted_registry

violation contains {"msg": msg} if {
	some field in ["containers", "initContainers"]
	some container in input.review.object.spec[field]
	not startswith(container.image, "registry.academy.local/")
	msg := sprintf("container %q has an image from elsewhere", [container.name])
}
