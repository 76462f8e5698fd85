import { ALWAYS_REFUSED, FAILED_CALL, type FaultEntry, PER_CALL } from "../entry.js";

const PATCH = { layer: "patch", kinds: ["mutating"], options: PER_CALL } as const;

const MISSING_PATH = 'add operation does not apply: doc is missing path: "…": missing value';

export const PATCH_FAULTS = {
  "patch-missing-parent": {
    ...PATCH,
    outcomes: ALWAYS_REFUSED,
    summary: "The patch adds a key to a map that does not exist",
    signature: MISSING_PATH,
    cause: "The webhook was tried only on objects that already have labels or annotations.",
    tell: "The path ends in one plain key, unlike with `patch-unescaped-slash`, and the object lacks the map above it. The message does not name the webhook, and `failurePolicy: Ignore` does not cover it.",
    fix: "Add the empty map first when it is absent, or compute the patch by comparing two objects.",
  },
  "patch-unescaped-slash": {
    ...PATCH,
    outcomes: ALWAYS_REFUSED,
    summary: "The patch has a key with a slash that is not escaped",
    signature: MISSING_PATH,
    cause:
      "A key such as `example.com/team` is pasted into a JSON Pointer, where a slash starts a new level.",
    tell: "The path goes two levels below `labels` or `annotations`. With `patch-missing-parent` it goes one.",
    fix: "In a key, write `~` as `~0` and then `/` as `~1`.",
  },
  "patch-without-type": {
    ...PATCH,
    outcomes: FAILED_CALL,
    summary: "The reply has a patch but no patchType",
    signature: "webhook returned response.patch but not response.patchType",
    cause: "The webhook was written for v1beta1, where the type was implied.",
    tell: "Under `failurePolicy: Ignore` the only sign is that objects are stored unpatched.",
    fix: 'Send `patchType: "JSONPatch"` with every patch.',
    toleratedByV1beta1: true,
  },
  "patch-from-validator": {
    ...PATCH,
    kinds: ["validating"],
    outcomes: FAILED_CALL,
    summary: "A validating webhook returns a patch",
    signature: "validating webhook may not return response.patch",
    cause:
      "A mutating handler is registered as validating, or both kinds share the code that builds replies.",
    tell: "The webhook that the message names is in a ValidatingWebhookConfiguration.",
    fix: "Register it in a MutatingWebhookConfiguration, or leave out `patch` and `patchType`.",
    toleratedByV1beta1: true,
  },
} satisfies Record<string, FaultEntry>;
