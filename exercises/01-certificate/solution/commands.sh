hooklab pki init --dir 01-certificate/certs
hooklab pki issue --dir 01-certificate/certs localhost 127.0.0.1 memlimit.hooks.svc
