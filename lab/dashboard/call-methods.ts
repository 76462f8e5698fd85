import { dirname, join } from "node:path";
import { effectOf, type Replayed } from "../calls/compare.js";
import { saveFixture } from "../calls/fixture.js";
import { replayCall } from "../calls/replay.js";
import { formatYaml } from "../manifests/yaml.js";
import type { WireReview } from "../server/backend.js";
import type { CallEvent } from "../session/events.js";
import { LabError } from "../system/errors.js";
import { diffObjects } from "../trial/diff.js";
import type { Site } from "./dashboard.js";

/** An opened call, with its documents as YAML. */
export interface CallDetail extends Omit<CallEvent, "request" | "reply" | "patch"> {
  request: string;
  reply: string;
  patch?: string;
  /** The object before the patch against the object after it. */
  diff?: string;
}

export interface ReplayReport extends Pick<Replayed, "result" | "reason"> {
  now?: Pick<CallEvent, "decision" | "message" | "warnings">;
  /** What the recorded answer led to against what today's does. */
  diff?: string;
}

export type CallMethods = {
  call(params: { id: number }): Promise<CallDetail>;
  replay(params: { id: number }): Promise<ReplayReport>;
  saveFixture(params: { id: number; name: string }): { file: string };
};

export function callMethods({ lab, history }: Site): CallMethods {
  const find = (id: number): CallEvent => {
    const call = history.calls.find(id);
    if (call) return call;
    throw new LabError(`Call #${id} is no longer kept here.`, `Look in the call log: hooklab calls ${id}`);
  };
  return {
    async call({ id }) {
      const call = find(id);
      const { request, reply, patch } = call;
      return {
        ...call,
        request: formatYaml([request]),
        reply: typeof reply === "string" ? reply : formatYaml([reply]),
        patch: patch && formatYaml([patch]),
        diff: patch && (await diffObjects((request as WireReview).request?.object, effectOf(call, call))),
      };
    },
    async replay({ id }) {
      const { result, reason, call, now } = await replayCall(find(id), [lab.workspace]);
      if (!now) return { result, reason };
      const { decision, message, warnings } = now;
      const diff = await diffObjects(effectOf(call, call), effectOf(call, now));
      return { result, reason, now: { decision, message, warnings }, diff };
    },
    saveFixture({ id, name }) {
      if (!/^\w[\w.-]*$/.test(name)) {
        throw new LabError(`"${name}" is not a plain file name.`, "Use letters, digits, dots and dashes.");
      }
      const file = join("fixtures", `${name.replace(/\.json$/i, "")}.json`);
      saveFixture(find(id), join(dirname(lab.stateDirectory), file));
      return { file };
    },
  };
}
