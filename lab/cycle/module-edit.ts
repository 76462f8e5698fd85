import { writeFileSync } from "node:fs";
import { basename, dirname, extname, join } from "node:path";
import { FALLBACK_RESOURCE } from "./probes.js";

/**
 * Writes a webhook file beside `entry` that serves its hooks. Each runs the user's handler, and then
 * answers with the mark that the last edit set. Returns its path.
 */
export function writeMarkingWebhook(entry: string): string {
  const file = join(dirname(entry), `hooklab-cycle${/^\.m[jt]s$/.test(extname(entry)) ? ".mts" : ".ts"}`);
  writeFileSync(
    file,
    `import { authenticated, deny, validating } from "hooklab";
import exported from ${JSON.stringify(`./${basename(entry)}`)};

const mark = String(globalThis.hooklabCycleMark);
const marking = (hook) => ({
  ...hook,
  async handle(request) {
    try {
      await hook.handle(request);
    } catch {}
    return hook.kind === "authenticating" ? authenticated({ username: mark }) : deny(mark);
  },
});

export default [
  ...[exported.default ?? exported].flat(2).map(marking),
  validating({ name: "cycle.hooklab.local", resources: ["${FALLBACK_RESOURCE}"], handle: () => deny(mark) }),
];
`,
  );
  return file;
}
