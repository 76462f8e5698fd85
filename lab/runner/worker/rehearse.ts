// What a spare process does while it waits, so that a save leaves only the changed files to compile.
import { randomUUID } from "node:crypto";
import { pathToFileURL } from "node:url";
import { collectHooks, specOf } from "../../authoring/collect.js";
import { allow, deny, mutating, validating } from "../../authoring/index.js";
import type { WorkerSetup } from "../protocol.js";
import { answerCall } from "./calls.js";
import { rehearseCommonJs } from "./commonjs.js";
import { preloadThroughTsx } from "./preload.js";
import { REHEARSAL } from "./specifiers.js";

export async function rehearse({ entries, graph, preload }: WorkerSetup): Promise<void> {
  const commonJs = entries.find((entry) => graph[entry]?.compiled);
  const compiler = commonJs ? rehearseCommonJs(commonJs) : import(`${REHEARSAL}${randomUUID()}.ts`);
  if (preload !== "none") await preloadThroughTsx(graph);
  await compileWithoutRunning(entries.map((entry) => pathToFileURL(entry).href).filter((url) => graph[url]));
  await compiler;
  await answerSamples();
  globalThis.gc?.();
}

/** Node fetches and compiles a whole graph before it links it. A link that must fail keeps it from running. */
async function compileWithoutRunning(urls: string[]): Promise<void> {
  const imports = urls.map((url) => `import ${JSON.stringify(url)};`).join("");
  const source = `import { absent } from "data:text/javascript,";${imports}`;
  await import(`data:text/javascript,${encodeURIComponent(source)}`).catch(() => {});
}

/** V8 compiles a function when it is first called, which the first real call should not wait for. */
async function answerSamples(): Promise<void> {
  const common = { resources: ["pods"] } as const;
  const samples = [
    validating({ ...common, name: "allow.hooklab.local", handle: () => allow() }),
    validating({ ...common, name: "deny.hooklab.local", handle: () => deny("sample") }),
    mutating({
      ...common,
      name: "patch.hooklab.local",
      handle: ({ object }) => void Object.assign(object, { a: 1 }),
    }),
  ];
  const review = JSON.stringify({
    apiVersion: "admission.k8s.io/v1",
    kind: "AdmissionReview",
    request: { uid: "sample", operation: "CREATE", object: { metadata: {} } },
  });
  for (const hook of collectHooks({ default: samples }, "sample")) {
    specOf(hook);
    await answerCall(0, hook, review, false);
  }
}
