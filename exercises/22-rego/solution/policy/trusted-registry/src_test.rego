package trusted_registry

pod(image) := {"review": {"object": {"spec": {"containers": [{"name": "web", "image": image}]}}}}

test_allows_our_registry if {
	count(violation) == 0 with input as pod("registry.academy.local/web:1.0")
}

test_denies_a_lookalike if {
	count(violation) == 1 with input as pod("registry.academy.local.example.com/web:1.0")
}
