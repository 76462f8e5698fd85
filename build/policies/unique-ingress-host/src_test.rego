package unique_ingress_host

import rego.v1

ingress(namespace, host) := {
	"kind": "Ingress",
	"metadata": {"namespace": namespace, "name": "web"},
	"spec": {"rules": [{"host": host}]},
}

existing := {"namespace": {"shop": {"networking.k8s.io/v1": {"Ingress": {"web": ingress("shop", "shop.example")}}}}}

test_allows_a_free_host if {
	count(violation) == 0 with input as ingress("blog", "blog.example") with data.inventory as existing
}

test_denies_a_host_claimed_in_another_namespace if {
	expected := {{"msg": `host "shop.example" is also claimed by Ingress shop/web`}}
	violation == expected with input as ingress("blog", "shop.example") with data.inventory as existing
}

test_allows_an_update_of_the_same_ingress if {
	count(violation) == 0 with input as ingress("shop", "shop.example") with data.inventory as existing
}
