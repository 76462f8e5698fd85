# A Pod that breaks the rule is sent. For each case it is:
#   admitted
#   denied     "admission webhook ... denied the request"
#   failed     "failed calling webhook ..."

# The server is down. failurePolicy: Fail.
downFail:

# The server is down. failurePolicy: Ignore.
downIgnore:

# The handler throws. failurePolicy: Ignore.
throwsIgnore:

# The handler throws. failurePolicy: Fail, and the server runs with --fail-open.
throwsFailOpen:

# The server had run with --fail-open, and is down. failurePolicy: Fail.
downFailOpen:
