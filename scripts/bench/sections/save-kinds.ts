import { measureCycle } from "../../../lab/cycle/cycle.js";
import type { SessionOptions } from "../../../lab/cycle/session.js";
import { packageFile } from "../../../lab/system/package-files.js";
import type { Figure } from "../figure.js";
import { scaled } from "../saves/support.js";

const PAUSE_MS = 400;
const EXAMPLES = {
  mutating: "volume-injector",
  authenticating: "token-auth",
  authorizing: "team-access",
  converting: "crd-conversion",
};

/** Each kind of hook, and Rego, against the validating example. */
export async function measure(): Promise<Figure[]> {
  const median = async (options: SessionOptions): Promise<number> =>
    (await measureCycle({ ...options, saves: scaled(9), pauseMs: PAUSE_MS })).total.p50;
  const peer = { name: "validating", value: await median({ path: packageFile("build/memory-limit") }) };
  const figures: Figure[] = [];
  const add = (kind: string, ours: number, within: number): number =>
    figures.push({
      name: `Save to decision, ${kind}, ${PAUSE_MS} ms between saves (p50)`,
      ours,
      unit: "ms",
      peer,
      target: { within },
    });
  for (const [kind, example] of Object.entries(EXAMPLES)) {
    add(kind, await median({ path: packageFile("build", example) }), 2);
  }
  add("Rego", await median({ policy: packageFile("build/memory-limit-rego") }), 3);
  return figures;
}
