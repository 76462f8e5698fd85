amber: x509
blue: timeout
coral: dns
dune: connect
