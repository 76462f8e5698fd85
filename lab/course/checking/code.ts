import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { answerJson } from "../../authoring/answer.js";
import { specOf } from "../../authoring/collect.js";
import type { AdmissionSpec } from "../../authoring/hook-spec.js";
import type { Hook } from "../../authoring/hooks.js";
import { moduleBackend } from "../../runner/module-backend.js";
import type { Backend, BackendFactory, Call, Reply } from "../../server/backend.js";
import { createScratchDirectory } from "../../system/scratch-directory.js";
import type { Code } from "../exercise.js";

/** The learner's `webhook.ts`, served as by `hooklab dev`. */
export const webhookFile: Code = {
  file: "webhook.ts",
  serve: ({ path }) => moduleBackend([path("webhook.ts")]),
};

/** The learner's `policy/NAME/src.rego`, served as by `hooklab dev --policy`. */
export function policyFolder(name: string): Code {
  return {
    file: join("policy", name, "src.rego"),
    serve: async ({ path }) => (await import("../../policy/backend.js")).policyBackend(path("policy")),
  };
}

/**
 * The learner's `reply.ts`, whose function makes the whole reply. To get the warm reload of any other hook,
 * it runs inside one that hands the reply's text back as the message of a denial.
 */
export function replyFile({ kind, ...options }: AdmissionSpec): Code {
  return {
    file: "reply.ts",
    serve({ path, teardown }) {
      const scratch = createScratchDirectory();
      teardown.add(scratch.remove);
      const entry = join(scratch.path, "carrier.mts");
      writeFileSync(
        entry,
        `import { deny, ${kind} } from "hooklab";
        import reply from ${JSON.stringify(pathToFileURL(path("reply.ts")))};
        const handle = async (request) =>
          deny(JSON.stringify((await reply({ apiVersion: "admission.k8s.io/v1", kind: "AdmissionReview", request })) ?? null));
        export default ${kind}({ ...${JSON.stringify({ ...options, admissionReviewVersions: ["v1"] })}, handle });`,
      );
      return async (context) => unwrapping(await moduleBackend([entry])(context));
    },
  };
}

function unwrapping(carrier: Backend): Backend {
  return {
    get hooks() {
      return carrier.hooks;
    },
    async call(call) {
      const reply = await carrier.call(call);
      return reply.failure
        ? reply
        : { ...reply, body: JSON.parse(reply.body.toString()).response.status.message };
    },
    close: () => carrier.close(),
  };
}

/** Hooks of the course's own, which nobody edits, and so need no process. */
export function givenBackend(hooks: Hook[]): BackendFactory {
  return async () => ({
    hooks: hooks.map(specOf),
    call: (call) => answerWith(hooks.find(({ path }) => path === call.hook.path) as Hook, call),
    close: async () => undefined,
  });
}

export async function answerWith(hook: Hook, { body, review }: Call, failOpen = false): Promise<Reply> {
  return { status: 200, ...(await answerJson(hook, body, { review, failOpen })) };
}
