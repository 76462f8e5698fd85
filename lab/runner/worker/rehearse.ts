// What a spare process does while it waits, so that a save leaves only the changed files to compile.
import { randomUUID } from "node:crypto";
import { createRequire } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import { collectHooks, specOf } from "../../authoring/collect.js";
import { allow, deny, mutating, validating } from "../../authoring/index.js";
import type { Graph } from "../graph.js";
import type { WorkerSetup } from "../protocol.js";
import { answerCall } from "./calls.js";
import { rehearseCommonJs } from "./commonjs.js";
import { isUserFile } from "./recorder.js";
import { REHEARSAL } from "./specifiers.js";

const require: NodeJS.Require = createRequire(import.meta.url);

export async function rehearse({ entries, graph, preload }: WorkerSetup): Promise<void> {
  const commonJs = entries.find((entry) => graph[entry]);
  const compiler = commonJs ? rehearseCommonJs(commonJs) : import(`${REHEARSAL}${randomUUID()}.ts`);
  if (preload) await preloadPackages(graph);
  await compileWithoutRunning(entries.map((entry) => pathToFileURL(entry).href).filter((url) => graph[url]));
  await compiler;
  await answerSamples();
  globalThis.gc?.();
}

async function preloadPackages(graph: Graph): Promise<void> {
  const targets = Object.values(graph).flatMap(({ imports }) => Object.values(imports).map(({ id }) => id));
  // Stacks leave out frames in packages, and their source maps take time and memory to read.
  process.setSourceMapsEnabled(false);
  for (const id of new Set(targets)) {
    const isUrl = id.startsWith("file:");
    if (isUserFile(isUrl ? fileURLToPath(id) : id)) continue;
    try {
      await (isUrl || id.startsWith("node:") ? import(id) : require(id));
    } catch {
      // The load meets the same error, if the new code still imports this package.
    }
  }
  process.setSourceMapsEnabled(true);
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
