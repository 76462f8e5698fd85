import {
  appendFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { allow, deny, validating } from "../../lab/authoring/index.js";
import { recordCalls } from "../../lab/calls/log.js";
import { formatLogLine, parseLogLine } from "../../lab/calls/log-line.js";
import { findLogFiles, readCalls } from "../../lab/calls/read-log.js";
import { EventStream } from "../../lab/session/events.js";
import { ensureStateDirectory } from "../../lab/system/state-directory.js";
import { admissionReview, callHook, readFixture } from "../../lab/testing/index.js";
import { folderWith, hooklab } from "../support/cli.js";
import { jsonLines, logOf, pod, recorded } from "./support.js";

const hook = validating({
  name: "test.academy.local",
  resources: ["pods"],
  handle: ({ name }) => (name.startsWith("bad") ? deny(`${name} is bad`) : allow()),
});
const callFor = (name, overrides = {}) => recorded(hook, admissionReview({ object: pod(name) }), overrides);

describe("the log", () => {
  function startRecording(folder = folderWith(), limit = undefined) {
    const state = ensureStateDirectory(folder);
    const events = new EventStream();
    const notices = [];
    events.subscribe((event) => event.event === "notice" && notices.push(event.message));
    const recorder = recordCalls(state, events, limit);
    onTestFinished(() => recorder.close());
    const names = async (onDamage?) => {
      const found = [];
      for await (const call of readCalls({ files: findLogFiles(folder), onDamage })) found.push(call.name);
      return found;
    };
    const record = async (name) => events.emit(await callFor(name));
    return { folder, state, file: join(state, "calls.jsonl"), notices, record, names, recorder };
  }

  test("is private, and keeps any text whole", async () => {
    const log = startRecording();
    const names = ["a\u2028b\r\nc", "é".repeat(100_000), "last"];
    for (const name of names) await log.record(name);
    expect(statSync(log.file).mode & 0o777).toBe(0o600);
    expect(await log.names()).toEqual(names);
  });

  test("stays under its cap by dropping the oldest calls", async () => {
    const log = startRecording(folderWith(), 10_000);
    const names = Array.from({ length: 100 }, (_, index) => `pod-${index}`);
    for (const name of names) await log.record(name);
    const kept = await log.names();
    expect(kept).toEqual(names.slice(-kept.length));
    expect(kept.length).toBeGreaterThan(8);
    for (const name of readdirSync(log.state))
      expect(statSync(join(log.state, name)).size).toBeLessThanOrEqual(10_000);
  });

  test("loses only the line that a crash cut short, and the next run adds to it", async () => {
    const first = startRecording();
    await first.record("before");
    await first.recorder.close();
    appendFileSync(first.file, logOf([await callFor("cut")]).slice(0, 200));
    const second = startRecording(first.folder);
    await second.record("after");
    const damaged = [];
    expect(await second.names((_file, line) => damaged.push(line))).toEqual(["before", "after"]);
    expect(damaged).toEqual([2]);
  });

  test.skipIf(!existsSync("/dev/full"))(
    "says once that the disk is full, and resumes when it is not",
    async () => {
      const log = startRecording();
      rmSync(log.file);
      symlinkSync("/dev/full", log.file);
      await log.record("lost");
      await log.record("lost");
      expect(log.notices).toEqual([expect.stringMatching(/not recorded until .*calls\.jsonl.*ENOSPC/)]);
      rmSync(log.file);
      await log.record("kept");
      expect(await log.names()).toEqual(["kept"]);
    },
  );

  test("exists before the first call, and holds only JSON lines after several runs", async () => {
    const first = startRecording();
    expect(await first.names()).toEqual([]);
    await first.record("one");
    await first.recorder.close();
    await startRecording(first.folder).record("two");
    const lines = readFileSync(first.file, "utf8").trimEnd().split("\n");
    expect(lines.map((line) => JSON.parse(line).name)).toEqual(["one", "two"]);
  });

  test("starts afresh when it is deleted under a running lab", async () => {
    const log = startRecording();
    await log.record("old");
    rmSync(log.file);
    await log.record("new");
    expect(await log.names()).toEqual(["new"]);
  });
});

describe("hooklab calls", async () => {
  const calls = [
    await callFor("good", { id: 1, time: "2020-01-01T00:00:00.000Z" }),
    await callFor("bad-1", { id: 2 }),
    await callFor("bad-\u001b[2J", { id: 3, namespace: "other", resource: "deployments.apps" }),
  ];
  const cwd = folderWith({ ".hooklab/calls.jsonl": logOf(calls), "below/x": "" });

  test("lists calls from a folder below the lab, with control characters spelled out", async () => {
    const { stdout } = await hooklab(["calls"], { cwd: join(cwd, "below") });
    expect(stdout).toMatch(/#2 .*CREATE.*shop\/bad-1.*denied.*bad-1 is bad/s);
    expect(stdout).toContain("bad-\\u001b[2J");
    expect(stdout).not.toContain("\u001b");
  });

  test.each([
    ["--decision denied -n shop --operation create", [2]],
    ["--resource deployments --hook /test.academy.local", [3]],
    ["--since 1h", [2, 3]],
    ["--last 2 --user test-user", [2, 3]],
    ["--name nobody", []],
    ["1", [1]],
  ])("%s", async (args, ids) => {
    const { stdout, exitCode } = await hooklab(["calls", ...args.split(" "), "--json"], { cwd });
    expect({ exitCode, ids: jsonLines(stdout).map(({ id }) => id) }).toEqual({ exitCode: 0, ids });
  });

  test("saves a fixture that a test can run, and never over a file", async () => {
    const file = join(cwd, "fixtures/bad.json");
    expect((await hooklab(["calls", "2", "--save", file], { cwd })).exitCode).toBe(0);
    const fixture = await readFixture(file);
    expect(await callHook(hook, fixture.request)).toMatchObject({
      decision: "denied",
      message: fixture.message,
    });

    const saved = readFileSync(file, "utf8");
    const again = await hooklab(["calls", "1", "--save", file], { cwd });
    expect(again).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("it already exists") });
    expect(readFileSync(file, "utf8")).toBe(saved);
  });

  test("says how to get a call into an empty log", async () => {
    const result = await hooklab(["calls"], { cwd: folderWith({ ".hooklab/calls.jsonl": "" }) });
    expect(result).toMatchObject({
      exitCode: 0,
      stdout: expect.stringMatching(/^No call is recorded yet.*hooklab try/),
    });
  });

  test("reads a log with a BOM, CRLF, other events and a cut last line", async () => {
    const text = `\uFEFF{"event":"ready"}\n${logOf(calls)}{"format":1,"ev`.replaceAll("\n", "\r\n");
    const { stdout, stderr } = await hooklab(["calls", "--json", "--log", "x"], {
      cwd: folderWith({ x: text }),
    });
    expect(jsonLines(stdout)).toHaveLength(3);
    expect(stderr).toBe("warning: x:5 is cut short or damaged, and is skipped.");
  });

  test.each([
    [{}, "There is no call log in"],
    [{ ".hooklab/calls.jsonl": '{\n  "format": 1,\n}' }, "is not a valid fixture: Expected"],
    [{ ".hooklab/calls.jsonl": "apiVersion: v1\n" }, "calls.jsonl:1: this is not a recorded call."],
    [{ ".hooklab/calls.jsonl": '{"format":2}\n' }, "this call is in format 2"],
    [
      { ".hooklab/calls.jsonl": `{"request":${"[".repeat(600)}${"]".repeat(600)}}` },
      "calls.jsonl:1: the request is nested more than 500 levels deep.",
    ],
  ])("explains mistake %#", async (files, message) => {
    const result = await hooklab(["calls"], { cwd: folderWith(files) });
    expect(result).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
  });
});

test("a line cut at any point is never taken for a call, and one edited by hand still is", async () => {
  const call = await callFor("bad");
  const line = formatLogLine(call).trimEnd();
  expect({ ...parseLogLine(line) }).toEqual({ format: 1, ...JSON.parse(JSON.stringify(call)) });
  for (let length = 0; length < line.length; length++)
    expect(parseLogLine(line.slice(0, length)).event).toBeUndefined();
  expect(parseLogLine(line.replaceAll('"shop"', '"elsewhere"')).request.request.namespace).toBe("elsewhere");
});
