import { spawn } from "node:child_process";
import { join } from "node:path";
import { afterAll, afterEach, describe, expect, test } from "vitest";
import { FAULTS, matchesSignature } from "../../lab/faults/table.js";
import { formatEvent } from "../../lab/output/event-text.js";
import { configurationsPath } from "../../lab/registration/configurations.js";
import { BAD, GOOD, labWith, SECRET, TWO_HOOKS } from "../faults/support.js";
import { CLI, folderWith, hooklab, save } from "../support/cli.js";

const EXAMPLES = { "examples/good.json": GOOD, "examples/bad.json": BAD, "examples/secret.json": SECRET };
const FILES = {
  ...TWO_HOOKS,
  ...Object.fromEntries(Object.entries(EXAMPLES).map(([file, object]) => [file, JSON.stringify(object)])),
};
const { lab, directory, said, send } = await labWith(FILES, { watch: true });
afterEach(() => lab.methods.clearFaults({}));
afterAll(() => lab.close());

const run = (...args) => hooklab(args, { cwd: directory });
const quick = (scenario) =>
  lab.methods.runDrill({ scenario: { name: "quick", durationMs: 100, ...scenario } });

async function expectUntouched() {
  expect(await lab.methods.listFaults()).toMatchObject({ active: [], drill: false, mystery: false });
  const { webhooks } = await lab.cluster.expect("GET", configurationsPath("validating", "hooklab"));
  expect(webhooks).toMatchObject([{ failurePolicy: "Fail", timeoutSeconds: 10 }]);
  expect((await send(BAD)).message).toContain("it is bad");
}

describe("a drill", () => {
  test("counts the denials that Ignore loses, and shows a timeline", async () => {
    const from = said.length;
    const { exitCode, stdout } = await run("drill", "run", "lost-denial", "--json");
    const [report] = JSON.parse(stdout).drills;
    expect(exitCode).toBe(0);
    expect(report).toMatchObject({ outcome: "unchecked", refused: 0, recoveryMs: expect.any(Number) });
    const fatesOfBad = (phase) =>
      report.requests.filter((one) => one.request === "bad" && one.phase === phase).map(({ fate }) => fate);
    expect(new Set(fatesOfBad("fault"))).toEqual(new Set(["wrongly-admitted"]));
    expect(new Set([...fatesOfBad("before"), ...fatesOfBad("after")])).toEqual(new Set(["right"]));
    expect(report.wronglyAdmitted).toBe(
      report.requests.filter(({ fate }) => fate === "wrongly-admitted").length,
    );
    expect(report.timeline.map(({ step }) => step).filter((step) => !step.startsWith("first-"))).toEqual([
      "started",
      "injected",
      "cleared",
      "recovered",
      "finished",
    ]);
    expect(said.slice(from).filter(({ event }) => event === "call")).toEqual([]);
    expect(said.findLast(({ event }) => event === "drill")).toMatchObject({ step: "finished", report });
    await expectUntouched();
  });

  test("exits 1 when a file's expectation fails, in the terminal and in JUnit", async () => {
    const text =
      "fault: http-500\nfailurePolicy: Ignore\nduration: 50ms\nexpect: {refused: 0, wronglyAdmitted: 0}";
    save(join(directory, "strict.yaml"), text);
    const terminal = await run("drill", "run", "strict.yaml");
    expect(terminal.exitCode).toBe(1);
    expect(terminal.stdout).toContain("bad was admitted, though it should be denied");
    expect(terminal.stdout).toMatch(
      /✓ at most 0 refused\n {2}✗ expected "at most 0 wrongly admitted", but saw: \d+/,
    );
    const junit = await run("drill", "run", "strict.yaml", "-o", "junit");
    expect(junit.exitCode).toBe(1);
    expect(junit.stdout).toMatch(/<testsuite name="strict" tests="3" failures="1"/);
  });

  test("fails on another outcome, message or count than expected", async () => {
    const { checks } = await quick({
      fault: { name: "http-404" },
      expect: { outcome: "unchecked", message: "x509", refused: 0, wronglyAdmitted: 0 },
    });
    expect(checks.map(({ passed }) => passed)).toEqual([false, false, false, true, true]);
  });

  test("says so when no request is one that should be denied", async () => {
    const report = await quick({
      fault: { name: "refuse" },
      failurePolicy: "Ignore",
      requests: [{ file: "good.yaml", line: 1, object: GOOD }],
      expect: { wronglyAdmitted: 0 },
    });
    expect(report).toMatchObject({ wronglyAdmitted: null, passed: false });
    expect(report.notes).toEqual([expect.stringContaining("No request is one that the hook denies")]);
  });

  test("with a rate refuses some requests and not all", async () => {
    const report = await lab.methods.runDrill({ name: "flaky-network" });
    const fates = report.requests.filter(({ phase }) => phase === "fault").map(({ fate }) => fate);
    expect(new Set(fates)).toEqual(new Set(["right", "refused"]));
    expect(report.passed).toBe(true);
  });

  test("refuses a hook that the lab lacks, even if its fault cannot be aimed", async () => {
    const { exitCode, stderr } = await run("drill", "run", "outage", "--hook", "chek");
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining('no hook named "chek"')]);
  });

  test("will not start on a lab that has a fault", async () => {
    await lab.methods.injectFault({ name: "reset" });
    await expect(lab.methods.runDrill({ name: "outage" })).rejects.toThrow("this one has reset");
  });
});

describe("an interrupted drill leaves nothing behind", () => {
  const LONG = "fault: expired-ca\nfailurePolicy: Ignore\ntimeoutSeconds: 7\nduration: 1m";
  const injected = () => expect.poll(async () => (await lab.methods.listFaults()).active).toHaveLength(1);

  test("when its command is killed", async () => {
    save(join(directory, "long.yaml"), LONG);
    const child = spawn(process.execPath, [CLI, "drill", "run", "long.yaml"], {
      cwd: directory,
      stdio: "ignore",
    });
    await injected();
    await expect(lab.methods.injectFault({ name: "hang" })).rejects.toThrow("A drill is running.");
    child.kill("SIGKILL");
    await expect.poll(async () => (await lab.methods.listFaults()).drill).toBe(false);
    await expectUntouched();
  });

  test("when faults are cleared", async () => {
    const ended = quick({ fault: { name: "hang" }, timeoutSeconds: 30 }).catch((error) => error.message);
    await injected();
    expect(await lab.methods.clearFaults({})).toMatchObject({ interrupted: "drill" });
    await expectUntouched();
    expect(await ended).toBe("The drill was interrupted.");
  });
});

test("the matrix runs all 30 faults under both policies", async () => {
  const { exitCode, stdout } = await run("drill", "run", "--matrix", "--json");
  const { cells } = JSON.parse(stdout);
  expect(cells.filter(({ passed, skipped }) => !passed || skipped)).toEqual([]);
  expect(cells.map(({ fault, failurePolicy, outcome }) => [fault, failurePolicy, outcome])).toEqual(
    FAULTS.flatMap(({ name, outcomes }) => Object.entries(outcomes).map((cell) => [name, ...cell])),
  );
  const lost = (policy) => cells.filter((cell) => cell.failurePolicy === policy && cell.wronglyAdmitted > 0);
  expect([lost("Fail").length, lost("Ignore").length]).toEqual([0, 24]);
  expect(exitCode).toBe(0);
  await expectUntouched();
});

test("--start runs the matrix on a webhook with no examples, and skips what does not apply", async () => {
  const cwd = folderWith({
    "webhook.ts": `import { allow, validating } from "hooklab";
      export default validating({ name: "pods.test.local", resources: ["pods"], handle: () => allow() });`,
  });
  const args = ["drill", "run", "--matrix", "wrong-uid", "patch-without-type", "--start", "."];
  const { exitCode, stdout } = await hooklab(args, { cwd });
  expect(stdout).toMatch(/wrong-uid +refused +admitted unchecked/);
  expect(stdout).toContain("patch-without-type needs a mutating hook");
  expect(stdout).toContain("the drill sent objects of its own");
  expect(stdout).toContain("wrongly admitted requests could not be counted");
  expect(exitCode).toBe(0);
});

describe("a mystery", () => {
  const reveal = async () => (await lab.methods.answerMystery({ giveUp: true })).fault;

  test("is real, and nothing that the lab says gives it away", async () => {
    const seen = new Set();
    for (let seed = 0; seed < 12; seed++) {
      const from = said.length;
      const start = await lab.methods.startMystery({ seed });
      const responses = await Promise.all([send(GOOD), send(SECRET)]);
      const { faults, ...state } = await lab.methods.listFaults();
      const told = said.slice(from);
      const fault = await reveal();
      seen.add(fault.name);
      expect(told).toEqual([
        { event: "fault", change: "injected", active: [], mystery: true, drill: false },
        { event: "drill", name: "mystery", step: "started" },
      ]);
      expect(JSON.stringify([start, state, told.map(formatEvent)])).not.toContain(fault.name);
      if (fault.signature)
        expect(responses.some(({ message }) => matchesSignature(fault, message))).toBe(true);
    }
    expect(seen.size).toBeGreaterThan(6);
    await expectUntouched();
  });

  test("is not given away by why or try", async () => {
    const manifests = [GOOD, SECRET].map((object) => ({ file: "a.yaml", line: 1, object }));
    const ask = async () =>
      JSON.stringify([await lab.methods.why({ manifests }), await lab.methods.try({ manifests })]);
    await lab.methods.startMystery({ seed: 3 });
    const hidden = await ask();
    const { name } = await reveal();
    await lab.methods.injectFault({ name });
    expect(await ask()).toContain(name);
    expect(hidden).not.toContain(name);
  });

  test("stays hidden through a save, and is solved on the command line", async () => {
    await lab.methods.startMystery({ seed: 3 });
    const { name } = await reveal();
    expect((await run("drill", "mystery", "--seed", "3")).stdout).toContain(
      "openssl s_client -connect 127.0.0.1:",
    );

    const from = said.length;
    save(join(directory, "webhook.ts"), `${TWO_HOOKS["webhook.ts"]}\n`);
    await expect.poll(() => said.length).toBeGreaterThan(from);
    await Promise.all([send(GOOD), send(SECRET)]);
    expect((await run("fault", "clear", name)).stderr).toContain("A mystery is open.");
    const wrong = await run("drill", "answer", name === "hang" ? "reset" : "hang");
    expect(wrong).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("Not that one.") });
    expect(said.slice(from)).toMatchObject([{ event: "reload", examples: [] }, { step: "answered" }]);
    expect(said.at(-1).answer.fault).toBeUndefined();

    const right = await run("drill", "answer", name);
    expect(right.stdout).toMatch(new RegExp(`^Correct, after [\\d.]+ s and 2 guesses.*\\n\\n${name}: `));
    expect(right.exitCode).toBe(0);
    await expectUntouched();
    expect((await run("drill", "answer", name)).stderr).toContain("No mystery is open.");
  });
});
