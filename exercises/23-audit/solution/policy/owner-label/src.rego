# METADATA
# title: ConfigMaps have an owner
# custom:
#   enforcement: deny
#   matchers:
#     kinds:
#       - apiGroups: [""]
#         kinds: [ConfigMap]
#     namespaceSelector:
#       matchLabels: {academy: "yes"}
package owner_label

violation contains {"msg": "the label owner is missing"} if {
	not input.review.object.metadata.labels.owner
}
