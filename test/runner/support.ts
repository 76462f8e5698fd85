import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { moduleBackend } from "../../lab/runner/module-backend.js";
import { folderWith, save } from "../support/cli.js";

export const ESM = { "package.json": '{ "type": "module" }' };

/** A webhook file whose handler has this body. `pod` is the object's name. */
export function webhook(body: string, before = "", options = "") {
  return `import { allow, deny, validating } from "hooklab";
${before}
export default validating({ name: "test.academy.local", resources: ["pods"], ${options} async handle({ name: pod }) {
  ${body}
} });
`;
}

/** Starts a backend without a cluster, and closes it when the test ends. */
export async function startBackend(factory, context = {}) {
  const events = [];
  const reloads = [];
  const backend = await factory({
    watch: true,
    failOpen: false,
    emit: (event) => events.push(event),
    reloaded: (reload) => reloads.push(reload),
    ...context,
  });
  onTestFinished(() => backend.close());
  const call = (name = "web", object = {}, hook = backend.hooks[0]) => {
    const request = { uid: "1", name, operation: "CREATE", object: { metadata: { name }, ...object } };
    const review = { apiVersion: "admission.k8s.io/v1", kind: "AdmissionReview", request };
    const body = Buffer.from(JSON.stringify(review, null, 1));
    return backend.call({ hook, review, body, signal: new AbortController().signal });
  };
  /** The message of a denial, or "allowed". */
  const decide = async (name?: string, object?: object) => {
    const { response } = JSON.parse((await call(name, object)).body);
    return response.allowed ? "allowed" : response.status.message;
  };
  const of = (type: string) => events.filter(({ event }) => event === type);
  return {
    backend,
    reloads,
    call,
    decide,
    errors: () => of("error"),
    notices: () => of("notice").map(({ message }) => message),
    output: () => of("output").map(({ text }) => text),
    decides: (message: string) => expect.poll(() => backend.hooks.length && decide()).toBe(message),
  };
}

export async function startModules(files, { paths = ["."], inspect = undefined, ...context } = {}) {
  const folder = folderWith(files);
  const factory = moduleBackend(
    paths.map((path) => join(folder, path)),
    { inspect },
  );
  const running = await startBackend(factory, context);
  return { ...running, folder, save: (name: string, content: string) => save(join(folder, name), content) };
}

export function isRunning(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
