# Lets one policy run under hooklab, Gatekeeper and conftest.
package lib.core

import rego.v1

# Gatekeeper and hooklab wrap the object in a review. conftest passes it bare.
resource := input.review.object if {
	input.review.object
} else := input

kind := resource.kind

name := object.get(resource, ["metadata", "name"], "")

# kubectl sends an object that names no namespace to `default`.
namespace := object.get(resource, ["metadata", "namespace"], "default")

# conftest passes no parameters, so every policy names a fallback.
parameter(key, fallback) := object.get(input, ["parameters", key], fallback)
