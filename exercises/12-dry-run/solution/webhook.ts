import { appendFileSync } from "node:fs";
import { mutating } from "hooklab";

const CHARGES = new URL("charges.log", import.meta.url);

export default mutating({
  name: "billing.academy.local",
  resources: ["configmaps"],
  operations: ["CREATE"],
  namespaceSelector: { matchLabels: { academy: "yes" } },
  sideEffects: "NoneOnDryRun",
  handle({ object: { metadata }, dryRun }) {
    if (!dryRun) appendFileSync(CHARGES, `${metadata.name}\n`);
    metadata.annotations = { ...metadata.annotations, "academy.local/billed": "true" };
  },
});
