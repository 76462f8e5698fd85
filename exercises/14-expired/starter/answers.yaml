# For each request, the call to the webhook: works or fails

# 1. The certificate has expired. The connection from before is still open.
openConnection:

# 2. The certificate has expired. The apiserver has to connect again.
newConnection:

# 3. The certificate is renewed. Neither the apiserver nor the webhook has restarted.
afterRenewal:
