hooklab pki issue --dir 24-ship/certs --service memlimit -n hooks
hooklab export 24-ship --name memlimit -n hooks --ca 24-ship/certs/ca.crt --out 24-ship/deploy
# Wait until the first certificate is in service. This check still asks for the rotation.
hooklab learn check 24-ship || true
hooklab pki issue --dir 24-ship/certs --service memlimit -n hooks --force
