import { createHash } from "node:crypto";
import { hostname, userInfo } from "node:os";
import type { WebhookConfiguration } from "./configurations.js";

export const MANAGED_BY: Record<string, string> = { "app.kubernetes.io/managed-by": "hooklab" };
export const OWNER_LABEL = "hooklab/owner";

/** The name of the configurations on the lab's own cluster. */
export const OWN_CONFIGURATION = "hooklab";

/** Who a registration belongs to. `id` is the same each time for one user, machine and folder. */
export interface Owner {
  id: string;
  /** Of its configurations. */
  name: string;
}

export function ownerOf(directory: string, purpose: "dev" | "register"): Owner {
  const { username } = userInfo();
  const place = createHash("sha256")
    .update([username, hostname(), directory, purpose].join("\0"))
    .digest("hex");
  const words = username
    .toLowerCase()
    .slice(0, 32)
    .match(/[a-z0-9]+/g) ?? ["user"];
  const id = [...words, place.slice(0, 8)].join("-");
  return { id, name: `hooklab-${id}` };
}

function ownerLabels({ id }: Owner): Record<string, string> {
  return { ...MANAGED_BY, [OWNER_LABEL]: id };
}

export function metadataFor(
  owner: Owner,
  annotations?: Record<string, string>,
): WebhookConfiguration["metadata"] {
  return { name: owner.name, labels: ownerLabels(owner), annotations };
}
