# METADATA
# title: Images come from the academy's registry
# custom:
#   matchers:
#     kinds:
#       - apiGroups: [""]
#         kinds: [Pod]
package trusted_registry

violation contains {"msg": msg} if {
	# TODO: init containers too.
	some container in input.review.object.spec.containers

	# TODO: this is too easy to satisfy.
	not contains(container.image, "registry.academy.local")
	msg := sprintf("container %q has an image from elsewhere", [container.name])
}
