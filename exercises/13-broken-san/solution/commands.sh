hooklab pki issue --dir 13-broken-san/certs --service academy-memlimit -n hooks
