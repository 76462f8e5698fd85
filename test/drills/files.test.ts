import { join } from "node:path";
import { expect, test } from "vitest";
import { chooseScenarios } from "../../lab/drills/choose.js";
import { readScenarios } from "../../lab/drills/scenario-file.js";
import { folderWith } from "../support/cli.js";

const read = (text, others = {}) => readScenarios(join(folderWith({ "d.yaml": text, ...others }), "d.yaml"));

test("a file's fields become a scenario, however it was saved", async () => {
  const lines = [
    "fault: Latency",
    "delay: 250ms",
    "failurePolicy: ignore",
    "duration: 2s",
    "requests: pod.yml",
  ];
  const text = `\ufeff---\r\n${[...lines, "expect:", "  recoverWithin: 1s", "---", "---", "fault: hang"].join("\r\n")}`;
  const [first, second] = await read(text, { "pod.yml": "apiVersion: v1\nkind: Pod\nmetadata: {name: a}" });
  expect(first).toMatchObject({
    name: "d-1",
    fault: { name: "latency", delayMs: 250 },
    failurePolicy: "Ignore",
    durationMs: 2000,
    requests: [{ object: { kind: "Pod" } }],
    expect: { recoverWithinMs: 1000 },
  });
  expect(second).toMatchObject({ name: "d-2", fault: { name: "hang" }, expect: undefined });
});

test.each([
  ["# nothing", "d.yaml: holds no drill."],
  ["name: a", "d.yaml:1: fault: expected the name of a fault"],
  ["name: a\nfalt: hang", "d.yaml:2: falt: a drill has no such field"],
  ["name: a\nfault: hung", 'd.yaml:2: There is no fault named "hung".'],
  ["fault: refuse\n\nrate: 0.5", "d.yaml:3: refuse stops a call before the lab can count it"],
  ["fault: hang\nduration: 30", 'd.yaml:2: duration: "30" is not a duration'],
  ["fault: hang\nduration: 1h", "d.yaml:2: duration: expected at most 5m"],
  [
    "fault: hang\nexpect:\n  refused: 1\n---\nfault: hang\nexpect:\n  refused: -1",
    "d.yaml:7: expect.refused: Too small",
  ],
  ["fault: hang\nexpect: {}", "d.yaml:2: expect: expected at least one expectation"],
  ["fault: hang\nrequests: [gone.yaml]", /d\.yaml:2: .*gone\.yaml: no such file/],
  ["- fault: hang", "d.yaml:1: not a drill"],
])("%j is refused with its line", async (text, message) => {
  await expect(read(text)).rejects.toThrow(message);
});

test("a word is a drill or a fault, and anything else a path", async () => {
  const folder = folderWith({ "b.yml": "fault: reset", "a.json": '{"fault": "refuse"}' });
  const scenarios = await chooseScenarios(["outage", "hang", folder], "a.b.c");
  expect(scenarios.map(({ name, fault }) => [name, fault.hook])).toEqual([
    ["outage", undefined],
    ["hang", "a.b.c"],
    ["a", undefined],
    ["b", "a.b.c"],
  ]);
  await expect(chooseScenarios(["outtage"])).rejects.toThrow(
    'There is no drill, fault or file named "outtage".',
  );
  await expect(chooseScenarios(["lost-denail"])).rejects.toMatchObject({
    fix: expect.stringContaining("Did you mean lost-denial?"),
  });
});
