import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import memoryLimit from "../../build/memory-limit/webhook.js";
import { packageFile } from "../../lab/system/package-files.js";
import { admissionReview, readObject } from "../../lab/testing/index.js";
import { MANIFESTS, server } from "../external/support.js";
import { folderWith, hooklab } from "../support/cli.js";
import { jsonLines, logOf, recorded } from "./support.js";

const NO_LIMIT = 'container "app" has no memory limit';
const calls = await Promise.all(
  ["nolimit", "withlimit"].map((name) => {
    const object = readObject(packageFile(`build/memory-limit/examples/${name}.yaml`));
    return recorded(memoryLimit, admissionReview({ object }));
  }),
);
const cwd = folderWith({
  ".hooklab/calls.jsonl": logOf(calls),
  "long.jsonl": logOf(calls).repeat(100),
  "manifests.yaml": MANIFESTS,
  "server.cjs": server("never"),
});

test("a TypeScript hook's log is replayed against its Rego twin", async () => {
  const result = await hooklab(["replay", "--json", "--policy", packageFile("build/memory-limit-rego")], {
    cwd,
  });
  expect(result).toMatchObject({
    exitCode: 0,
    stderr: "Calls to memlimit.academy.local are replayed against policy.hooklab.local.",
  });
  expect(jsonLines(result.stdout)).toMatchObject([
    { result: "reworded", name: "nolimit", now: { message: `[memory-limit] ${NO_LIMIT}` } },
    { calls: 2, same: 1, changed: 0 },
  ]);
});

test("and against a program, whose other decision fails the run", async () => {
  const args = ["replay", "--json", "--exec", "node server.cjs", "--config", "manifests.yaml"];
  const { stdout, exitCode } = await hooklab(args, { cwd });
  expect(jsonLines(stdout)).toMatchObject([
    { result: "reworded", name: "nolimit" },
    { result: "changed", name: "withlimit", now: { decision: "denied", message: "never" } },
    { calls: 2, changed: 1 },
  ]);
  expect(exitCode).toBe(1);
});

test("and against a running server, over no more connections than a simple one accepts", async () => {
  let connections = 0;
  const upstream = createServer(async (incoming, outgoing) => {
    const { request, ...envelope } = await json(incoming);
    const allowed = request.name === "withlimit";
    const response = { uid: request.uid, allowed, status: allowed ? undefined : { message: NO_LIMIT } };
    outgoing.setHeader("content-type", "application/json").end(JSON.stringify({ ...envelope, response }));
  }).on("connection", () => connections++);
  await once(upstream.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void upstream.close());
  const url = `http://127.0.0.1:${upstream.address().port}`;
  const result = await hooklab(["replay", "long.jsonl", "--upstream", url, "--config", "manifests.yaml"], {
    cwd,
  });
  expect(result).toMatchObject({ exitCode: 0, stdout: "200 calls: 200 same, 0 changed" });
  // One more is the check that it listens.
  expect(connections).toBeLessThanOrEqual(5);
});
