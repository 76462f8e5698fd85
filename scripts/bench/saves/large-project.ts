import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { packageFile } from "../../../lab/system/package-files.js";

const MODULES = 100;

/** Writes a webhook that imports 100 rules and a heavy package. Returns one rule's file, to be edited. */
export function writeLargeProject(folder: string): string {
  const write = (name: string, text: string): void => writeFileSync(join(folder, name), text);
  const numbers = Array.from({ length: MODULES }, (_, number) => number);
  cpSync(packageFile("build/memory-limit"), folder, { recursive: true });
  symlinkSync(packageFile("node_modules"), join(folder, "node_modules"));
  mkdirSync(join(folder, "rules"));
  write("package.json", '{ "type": "module" }');
  for (const number of numbers) {
    write(
      `rules/rule-${number}.ts`,
      `import type { V1Pod } from "@kubernetes/client-node";

export function rule${number}(pod: V1Pod): string[] {
  return (pod.spec?.containers ?? [])
    .filter((container) => container.image?.startsWith("banned-${number}/"))
    .map((container) => \`container "\${container.name}" uses a banned image\`);
}
`,
    );
  }
  write(
    "webhook.ts",
    `import { KubeConfig } from "@kubernetes/client-node";
import { allow, deny, validating } from "hooklab";
${numbers.map((number) => `import { rule${number} } from "./rules/rule-${number}.js";`).join("\n")}

export const config = new KubeConfig();
const rules = [${numbers.map((number) => `rule${number}`).join(", ")}];

export default validating({
  name: "rules.academy.local",
  resources: ["pods"],
  namespaceSelector: { matchLabels: { academy: "yes" } },
  handle({ object }) {
    const offences = rules.flatMap((rule) => rule(object));
    return offences.length > 0 ? deny(offences.join("; ")) : allow();
  },
});
`,
  );
  return join(folder, `rules/rule-${MODULES / 2}.ts`);
}
