# For each namespace, the gate that is shut: dns, connect, x509 or timeout
amber:
blue:
coral:
dune:
