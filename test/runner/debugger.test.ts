import { once } from "node:events";
import { createRequire, SourceMap } from "node:module";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ESM, startModules, webhook } from "./support.js";

// Node 20 has no WebSocket of its own, and the Kubernetes client brings one.
const WebSocket = createRequire(createRequire(import.meta.url).resolve("@kubernetes/client-node"))("ws");

const source = (text: string) => webhook(`const said = pod + " ${text}";\n  return deny(said);`);
const RETURN_LINE = 4;

/** Attaches as an editor does: finds the scripts whose source map names `file`, and breaks at one of its lines. */
async function attach(url: string, file: string, line: number) {
  const socket = new WebSocket(url);
  onTestFinished(() => socket.terminate());
  const messages = [];
  socket.on("message", (data) => messages.push(JSON.parse(data)));
  await once(socket, "open");
  const first = (matches) =>
    expect
      .poll(() => messages.find(matches))
      .toBeDefined()
      .then(() => messages.find(matches));
  let lastId = 0;
  const ask = async (method: string, params = {}) => {
    const id = ++lastId;
    socket.send(JSON.stringify({ id, method, params }));
    return (await first((message) => message.id === id)).result;
  };
  await ask("Debugger.enable");
  for (const { params } of messages.filter(({ params }) => params?.sourceMapURL?.startsWith("data:"))) {
    const payload = await (await fetch(params.sourceMapURL)).json();
    if (!payload.sources.includes(file)) continue;
    const map = new SourceMap(payload);
    const { scriptId } = params;
    const { locations } = await ask("Debugger.getPossibleBreakpoints", {
      start: { scriptId, lineNumber: 0 },
    });
    const location = locations.find(
      (at) => map.findEntry(at.lineNumber, at.columnNumber).originalLine === line,
    );
    await ask("Debugger.setBreakpoint", { location });
  }
  return { ask, paused: async () => (await first(({ method }) => method === "Debugger.paused")).params };
}

test.each([
  ["an ES module", ESM],
  ["CommonJS", { "package.json": "{}" }],
])("--inspect stops %s at a breakpoint, and again on the same port after a save", async (_name, project) => {
  const lab = await startModules({ ...project, "webhook.ts": source("one") }, { inspect: 0 });
  expect(lab.backend.hooks[0].timeoutSeconds).toBe(30);
  await expect.poll(lab.notices).toEqual([expect.stringMatching(/^Attach a debugger to 127\.0\.0\.1:\d+/)]);
  const [address] = /127\.0\.0\.1:\d+/.exec(lab.notices()[0]);
  const target = async () => (await (await fetch(`http://${address}/json`)).json())[0].webSocketDebuggerUrl;

  const stopAndResume = async (text: string) => {
    const { ask, paused } = await attach(await target(), join(lab.folder, "webhook.ts"), RETURN_LINE);
    const decision = lab.decide();
    const [{ callFrameId }] = (await paused()).callFrames;
    const { result } = await ask("Debugger.evaluateOnCallFrame", { callFrameId, expression: "said" });
    expect(result.value).toBe(`web ${text}`);
    await ask("Debugger.resume");
    expect(await decision).toBe(`web ${text}`);
  };
  await stopAndResume("one");
  const before = await target();
  lab.save("webhook.ts", source("two"));
  await expect.poll(target).not.toBe(before);
  await stopAndResume("two");
  expect(lab.errors()).toEqual([]);
});
