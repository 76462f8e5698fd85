import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { checkRequest, findObstacle } from "../../lab/faults/request.js";
import { FAULTS, faultNamed, lookalikesOf, matchesSignature } from "../../lab/faults/table.js";
import { packageFile } from "../../lab/system/package-files.js";
import { faultsPage } from "../../scripts/maintenance/fault-reference.js";
import { folderWith, hooklab } from "../support/cli.js";

test("docs/faults.md is what the table generates (run scripts/maintenance/faults-page.ts)", () => {
  expect(readFileSync(packageFile("docs/faults.md"), "utf8")).toBe(faultsPage());
});

test("each fault that shares its text names the other in how to tell them apart", () => {
  const pairs = FAULTS.flatMap((fault) => lookalikesOf(fault).map((other) => [fault, other]));
  expect(pairs).toHaveLength(10);
  for (const [fault, other] of pairs) expect(fault.tell).toContain(`\`${other.name}\``);
});

test("a signature needs its parts in order", () => {
  const expired = faultNamed("expired-cert");
  const start = "x509: certificate has expired or is not yet valid: current time 1";
  expect(matchesSignature(expired, `${start} is after 0`)).toBe(true);
  expect(matchesSignature(expired, `it is after ${start} is before 2`)).toBe(false);
});

test.each([
  [{ name: "expired" }, 'There is no fault named "expired".'],
  [
    { name: "expired-cert", once: true },
    "stops a call before the lab can count it, so --once does not apply",
  ],
  [{ name: "refuse", hook: "a.b.c" }, "refuse acts on the port that all hooks share"],
  [{ name: "hang", delayMs: 5 }, "hang takes no delay."],
  [{ name: "hang", once: true, rate: 0.5 }, "once and rate exclude each other."],
  [{ name: "hang", rate: 20 }, "The rate 20 is not above 0 and at most 1."],
  [{ name: "hang", seed: 1 }, "A seed has nothing to decide without a rate."],
  [{ name: "hang", forMs: 2 ** 31 }, "at most 24h"],
])("%j is refused", (request, message) => {
  expect(() => checkRequest(request)).toThrow(message);
});

test("lockout is refused on a cluster that is not the lab's own", () => {
  const hooks = [{ kind: "validating", name: "a.b.c", path: "/a" }];
  expect(findObstacle(faultNamed("lockout"), { hooks, isOwnCluster: false }).message).toContain(
    "not the lab's own",
  );
  expect(findObstacle(faultNamed("lockout"), { hooks, isOwnCluster: true })).toBeUndefined();
});

test("with no lab, the command lists and explains faults, but cannot inject one", async () => {
  const run = (...args) => hooklab(["fault", ...args], { cwd: folderWith() });
  const [list, lesson, injection] = await Promise.all([
    run("list", "--json"),
    run("list", "cn-only"),
    run("hang"),
  ]);
  expect(JSON.parse(list.stdout).faults).toHaveLength(30);
  expect(lesson.stdout).toContain("legacy Common Name");
  expect(injection).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("No lab is running") });
});
