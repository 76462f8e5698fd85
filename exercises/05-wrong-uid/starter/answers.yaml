# The webhook allows a Pod, but with the wrong uid. The apiserver treats that as:
#   harmless      it admits the Pod
#   denial        it says that the webhook denied the request
#   timeout       it waits for the right uid, then says "context deadline exceeded"
#   failed-call   it says at once that calling the webhook failed
treatedAs:

# With failurePolicy: Ignore, the webhook denies a Pod, but with the wrong uid. The Pod is:
#   admitted, denied (by the webhook) or failed (refused, because the call failed)
underIgnore:

# After the experiment: where the apiserver compares the two uids.
file:
function:
