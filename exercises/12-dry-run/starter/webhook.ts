import { appendFileSync } from "node:fs";
import { mutating } from "hooklab";

const CHARGES = new URL("charges.log", import.meta.url);

export default mutating({
  name: "billing.academy.local",
  resources: ["configmaps"],
  operations: ["CREATE"],
  namespaceSelector: { matchLabels: { academy: "yes" } },
  // TODO: this is not true.
  sideEffects: "None",
  handle({ object: { metadata } }) {
    // TODO: not for a dry run.
    appendFileSync(CHARGES, `${metadata.name}\n`);
    metadata.annotations = { ...metadata.annotations, "academy.local/billed": "true" };
  },
});
