import { basename, dirname } from "node:path";
import type { Manifest } from "../cluster/objects.js";
import type { ControlMethods } from "../control/methods.js";
import type { MethodContext } from "../control/protocol.js";
import type { HookAnswer } from "../diagnosis/why/decide.js";
import { parseManifests } from "../manifests/parse.js";
import { LabError } from "../system/errors.js";
import type { TrialReport } from "../trial/report.js";
import { type CallMethods, callMethods } from "./call-methods.js";
import type { Site } from "./dashboard.js";
import type { Passes } from "./passes.js";
import type { Greeting, Update } from "./protocol.js";
import { nextUpdate } from "./updates.js";

// Named one by one, because others are not for a page: `status` gives the admin's token.
const PASSED_ON = [
  "listFaults",
  "injectFault",
  "clearFaults",
  "listDrills",
  "runDrill",
  "runMatrix",
  "startMystery",
  "answerMystery",
  "doctor",
  "audit",
  "violations",
  "courseCheck",
  "courseHint",
] as const;
type PassedOn = Pick<ControlMethods, (typeof PASSED_ON)[number]>;

interface Pasted {
  text: string;
  namespace?: string;
}

/** All that the page may ask. */
export type PageMethods = CallMethods &
  PassedOn & {
    greet(params: object): Greeting;
    /** A negative cursor gets everything at once. */
    update(params: { cursor: number }, context: MethodContext): Promise<Update>;
    try(params: Pasted): Promise<TrialReport[]>;
    /** For each object, what became of each hook. */
    why(params: Pasted): Promise<HookAnswer[][]>;
  };

export function pageMethods(site: Site, passes: Passes): PageMethods {
  const { lab, origins } = site;
  const folder = basename(dirname(lab.stateDirectory));
  return {
    ...(Object.fromEntries(PASSED_ON.map((name) => [name, lab.methods[name]])) as PassedOn),
    ...callMethods(site),
    greet: () => ({ folder, context: lab.context, pass: passes.issue(), origins }),
    update: ({ cursor }, { signal }) => nextUpdate(site, cursor, signal),
    try: (pasted) => lab.methods.try(readPasted(pasted)),
    why: async (pasted) => (await lab.methods.why(readPasted(pasted))).map(({ hooks }) => hooks),
  };
}

function readPasted({ text, namespace }: Pasted): { manifests: Manifest[]; namespace?: string } {
  const manifests = parseManifests(text, "manifest");
  if (manifests.length === 0) throw new LabError("There is no object to try.", "Paste YAML or JSON.");
  return { manifests, namespace };
}
