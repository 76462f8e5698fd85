// The process that runs one version of the user's code.
import { createRequire, register } from "node:module";
import { Socket } from "node:net";
import { pathToFileURL } from "node:url";
import { checkDistinct, collectHooks, type Hook, specOf } from "../../authoring/collect.js";
import { describeError } from "../../system/errors.js";
import { importsPackages, type Staleness } from "../graph.js";
import { COMMAND_FD, type Command, REPORT_FD, readLines, type WorkerSetup } from "../protocol.js";
import { startCall, traceCalls } from "./calls.js";
import { onFirstRequire, registerCommonJs } from "./commonjs.js";
import type { LoaderData } from "./loader.js";
import { preloadNatively } from "./preload.js";
import { describeLoadError } from "./problems.js";
import { noteEntries, Recorder } from "./recorder.js";
import { rehearse } from "./rehearse.js";
import { report } from "./report.js";
import { RENEW } from "./specifiers.js";

const COLLECTION_DELAY_MS = 1000;

const require: NodeJS.Require = createRequire(import.meta.url);
const hooks = new Map<string, Hook>();
let setup: WorkerSetup;
let recorder: Recorder;
let call: { id: number; path: string } | undefined;

const commands = new Socket({ fd: COMMAND_FD, writable: false }).on("close", () => process.exit());
readLines(commands, (line) => {
  if (call) {
    startCall(call.id, hooks.get(call.path) as Hook, line, setup.failOpen);
    call = undefined;
    return;
  }
  const command: Command = JSON.parse(line);
  if (command.type === "call") call = command;
  else if (command.type === "prepare") void prepare(command);
  else if (command.type === "load") void load(command);
  else if (command.type === "inspect") void inspect(command.port);
  else report({ type: "pong" });
});

async function prepare(given: WorkerSetup): Promise<void> {
  setup = given;
  const { entries, graph, tsconfig } = setup;
  noteEntries(entries);
  if (setup.preload === "native" && !(await preloadNatively(graph))) return report({ type: "spoiled" });
  try {
    recorder = new Recorder(graph, REPORT_FD);
    // With a graph in hand, tsx's disk cache only adds misses and writes. `require` still needs it for packages.
    withVariable("TSX_DISABLE_CACHE", Object.keys(graph).length > 0 ? "1" : undefined, () =>
      register<LoaderData>("./loader.js", import.meta.url, { data: { entries, graph, tsconfig } }),
    );
    const hookRequire = (): void =>
      withVariable("TSX_TSCONFIG_PATH", tsconfig, () => registerCommonJs(recorder));
    const ids = Object.keys(graph);
    const isPureEsm = ids.length > 0 && ids.every((id) => id.startsWith("file:")) && !importsPackages(graph);
    if (isPureEsm) onFirstRequire(hookRequire);
    else hookRequire();
    if (setup.rehearse) await rehearse(setup);
    report({ type: "prepared" });
  } catch (error) {
    report({ type: "load-failed", problem: { ...describeError(error), file: tsconfig } });
  }
}

/** tsx reads its variables as it starts. The user's code should not see ours. */
function withVariable(name: string, value: string | undefined, start: () => void): void {
  const isOurs = value !== undefined && !(name in process.env);
  if (isOurs) process.env[name] = value;
  start();
  if (isOurs) delete process.env[name];
}

async function load(stale: Staleness): Promise<void> {
  const environment = JSON.stringify(process.env);
  const found: Hook[] = [];
  let file = "";
  const fail = (error: unknown): void =>
    report({ type: "load-failed", problem: describeLoadError(error, file) });
  process.on("uncaughtException", fail);
  const commonJs = new Set(setup.entries.filter((entry) => recorder.graph[entry]?.compiled));
  recorder.forget(stale.changed);
  void import(RENEW + JSON.stringify(stale));
  try {
    for (file of setup.entries) {
      // A file known to be CommonJS is spared the trip through the loader thread.
      const namespace = commonJs.has(file)
        ? { default: require(file) }
        : await import(pathToFileURL(file).href);
      found.push(...collectHooks(namespace, file));
      checkDistinct(found, file);
    }
  } catch (error) {
    return fail(error);
  }
  process.off("uncaughtException", fail);
  for (const hook of found) hooks.set(hook.path, hook);
  traceCalls();
  const changedEnvironment = JSON.stringify(process.env) !== environment;
  report({ type: "loaded", hooks: found.map(specOf), changedEnvironment });
  // A rehearsal ends with this. Without one, a large package leaves its garbage behind.
  if (!setup.rehearse) setTimeout(() => globalThis.gc?.(), COLLECTION_DELAY_MS);
}

async function inspect(port: number): Promise<void> {
  const inspector = await import("node:inspector");
  // Whoever reaches the debugger can run any code, so it stays on loopback.
  inspector.open(port, "127.0.0.1");
  report({ type: "inspecting", url: inspector.url() });
}
