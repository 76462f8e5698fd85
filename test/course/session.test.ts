import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { solutionOf } from "../../lab/course/catalog.js";
import { findProgram } from "../../lab/programs/programs.js";
import { CLI, folderWith, hooklab, save } from "../support/cli.js";
import { startDev } from "../support/dev.js";

describe("a running course", () => {
  let learn: Awaited<ReturnType<typeof startDev>>;
  const check = async (name: string) =>
    JSON.parse((await learn.run(["learn", "check", name, "--json"])).stdout);
  const resultOfSaving = async (file: string, text: string) =>
    (
      await learn.after(
        () => save(join(learn.cwd, file), text),
        "course",
        ({ cause }) => cause === "checked",
      )
    ).result;

  beforeAll(async () => {
    learn = await startDev(folderWith(), ["envelope", "--dir", "."], {}, "learn");
  });
  afterAll(() => learn.stop());

  test("shows the page, and says what was sent, what was expected and what happened", async () => {
    const { page, result } = learn.events.findLast(({ event }) => event === "course");
    expect(page).toContain("# The review envelope, by hand");
    expect(result.shortfall).toMatchObject({
      sent: "a Pod with no memory limit",
      expected: "denied",
      happened: expect.stringContaining("webhook response was absent"),
    });
    expect(learn.events.filter(({ event }) => event === "call")).toEqual([]);
    const { stdout } = await learn.run(result.shortfall.retry.split(" ").slice(1));
    expect(stdout).toContain("webhook response was absent");
    expect(learn.ready.dashboard).toMatch(/^http:\/\/127\.0\.0\.1:/);
  });

  test("judges each save, and never passes on the last good code", async () => {
    const solution = solutionOf("03-envelope").get("reply.ts");
    expect((await resultOfSaving("03-envelope/reply.ts", solution)).outcome).toBe("passed");
    expect((await resultOfSaving("03-envelope/reply.ts", "export default (")).shortfall).toMatchObject({
      expected: "code that loads",
      happened: expect.stringMatching(/^03-envelope\/reply\.ts:1:/),
    });
    expect((await resultOfSaving("03-envelope/reply.ts", solution)).outcome).toBe("passed");
    const imported = await resultOfSaving(
      "03-envelope/rule.ts",
      "export const findProblem = () => undefined;",
    );
    expect(imported.shortfall).toMatchObject({ expected: "denied", happened: "allowed" });
  });

  test("keeps the first prediction, and runs no experiment before all are written", async () => {
    await check("14");
    const answers = (first: string, last: string) =>
      `\uFEFFopenConnection: ${first}\r\nnewConnection: Fails\r\nafterRenewal: ${last}\r\n`;
    const claims = async () => JSON.parse((await learn.run(["learn", "report", "--json"])).stdout).claims;
    expect(
      (await resultOfSaving("14-expired/answers.yaml", answers("works", "maybe"))).shortfall.happened,
    ).toBe('it says "maybe"');
    expect(await claims()).toEqual([]);
    expect((await resultOfSaving("14-expired/answers.yaml", answers("fails", "works"))).outcome).toBe(
      "failed",
    );
    expect((await resultOfSaving("14-expired/answers.yaml", answers("works", "works"))).outcome).toBe(
      "passed",
    );
    expect((await claims())[0]).toMatchObject({ predicted: "fails", observed: "works", held: false });
  });

  test("leaves nothing of an exercise, or of the learner's kubectl, for the next", async () => {
    const kinds =
      "ns,cm,secrets,deploy,rs,pods,svc,clusterroles,crd,validatingwebhookconfigurations,validatingadmissionpolicies";
    const inventory = async () =>
      (await learn.kubectl(["get", kinds, "-A", "-o", "name"])).stdout.split("\n");
    const labels = async () =>
      (await learn.kubectl(["get", "ns", "-o", "jsonpath={.items[*].metadata.labels}"])).stdout;
    await check("16");
    const before = [await inventory(), await labels()];

    await check("15");
    const mess = [
      { apiVersion: "v1", kind: "Namespace", metadata: { name: "mine" } },
      {
        apiVersion: "v1",
        kind: "Secret",
        metadata: { name: "stuck", namespace: "mine", finalizers: ["example.com/keep"] },
      },
      { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "mine", namespace: "kube-system" } },
      { apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole", metadata: { name: "mine" } },
    ];
    for (const [args, input] of [
      ["apply -f -", JSON.stringify({ apiVersion: "v1", kind: "List", items: mess })],
      ["create deployment web --image nginx -n tenant"],
      ["label namespace default academy=yes"],
      ["delete namespace campus --wait=false"],
    ])
      expect((await learn.kubectl(args.split(" "), input)).exitCode).toBe(0);
    await check("17");
    await check("16");
    expect([await inventory(), await labels()]).toEqual(before);
  });

  test("reset from another terminal brings the exercise's cluster back", async () => {
    await check("17");
    const deletion = () => learn.kubectl(["delete", "validatingwebhookconfiguration", "cluster-guard"]);
    const { result } = await learn.after(deletion, "course");
    expect(result.shortfall.sent).toBe("a Pod in tenant");
    await learn.run(["learn", "reset"]);
    const { stdout, exitCode } = await learn.run(["learn", "check"]);
    expect([stdout, exitCode]).toEqual([expect.stringMatching(/sent +a Pod in hooks/), 1]);
  });
});

test("keys drive the course, which skips an exercise whose program is missing", async () => {
  // The controller manager is looked for beside the apiserver, so a wrapper in another folder hides it.
  const programs = folderWith({
    "kube-apiserver": `#!/bin/sh\nexec "${findProgram("kube-apiserver")}" "$@"\n`,
  });
  await execa("chmod", ["+x", join(programs, "kube-apiserver")]);
  const env = {
    TEST_ASSET_KUBE_APISERVER: join(programs, "kube-apiserver"),
    TEST_ASSET_KUBE_CONTROLLER_MANAGER: "",
  };
  const cwd = folderWith();
  const learn = execa(process.execPath, [CLI, "learn", "17", "--port", "0"], { cwd, env });
  let output = "";
  learn.stdout.on("data", (chunk) => {
    output += stripVTControlCharacters(String(chunk));
  });
  const press = async (keys: string, expected: RegExp) => {
    if (keys) output = "";
    learn.stdin.write(keys);
    await expect.poll(() => output).toMatch(expected);
  };
  try {
    await press("", /Escape a lock-out.*cd .*hooklab-course.*not yet 17-lockout/s);
    await press("h", /Hint 1 of 2/);
    await press("l", /18-no-pods +skipped/);
    await press("18\n", /skipped 18-no-pods: kube-controller-manager is not installed\. Put one/);
    await press("16\n", /not yet 16-failure-policy/);
    save(
      join(cwd, "hooklab-course/16-failure-policy/answers.yaml"),
      solutionOf("16-failure-policy").get("answers.yaml"),
    );
    await press("", /passed 16-failure-policy.*1 of 24 done/s);
    await press("r", /\(y\/n\)/);
    await press("y", /not yet 16-failure-policy.*Your work is in backups\/16-failure-policy/s);
    await press("n", /not yet 17-lockout/);
  } finally {
    learn.stdin.write("q");
  }
  expect((await learn).exitCode).toBe(0);

  save(join(cwd, "hooklab-course/14-expired/answers.yaml"), solutionOf("14-expired").get("answers.yaml"));
  const { stdout, exitCode } = await hooklab(["learn", "check", "expired"], { cwd, env });
  expect([stdout, exitCode]).toEqual([expect.stringMatching(/^passed 14-expired/), 0]);
});
