package trusted_registry

pod(image) := {"review": {"object": {"spec": {"containers": [{"name": "web", "image": image}]}}}}

test_allows_our_registry if {
	count(violation) == 0 with input as pod("registry.academy.local/web:1.0")
}

# TODO: a test that expects a violation.
