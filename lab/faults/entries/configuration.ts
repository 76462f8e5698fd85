import { EVERY_KIND, type FaultEntry } from "../entry.js";

export const CONFIGURATION_FAULTS = {
  lockout: {
    layer: "configuration",
    kinds: EVERY_KIND,
    options: [],
    // The policy that counts is the dead webhook's own.
    outcomes: { Fail: "refused", Ignore: "unaffected" },
    summary: "A dead webhook matches everything, and so blocks its own repair",
    signature: "connect: connection refused",
    cause:
      "A webhook with wildcard rules and `failurePolicy: Fail` is down, and its own Pods need its consent.",
    tell: "Every write fails, in kube-system too, while reads and `/readyz` work. With `refuse`, only some resources are affected.",
    fix: "Delete the configuration or set it to `Ignore`: webhooks are never asked about those. Then exclude kube-system and the webhook's own namespace.",
  },
} satisfies Record<string, FaultEntry>;
