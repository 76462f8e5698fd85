import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  bare,
  cheat,
  type Examiner,
  exercise,
  fresh,
  pod,
  policyFolder,
} from "../../lab/course/checking/index.js";
import type { TestResult } from "../../lab/policy/testing/result.js";
import { runPolicyTests } from "../../lab/policy/testing/run-tests.js";
import { createScratchDirectory } from "../../lab/system/scratch-directory.js";

const SOURCE = "policy/trusted-registry/src.rego";
const TESTS = "policy/trusted-registry/src_test.rego";
const ALLOW_ALL = 'package trusted_registry\n\nviolation contains {"msg": "never"} if false\n';

const failedOf = async (folder: string): Promise<TestResult | undefined> =>
  (await runPolicyTests([folder])).find(({ outcome }) => outcome === "failed");

function failedAgainstAllowAll({ path }: Examiner): Promise<TestResult | undefined> {
  const copy = createScratchDirectory();
  cpSync(path("policy"), join(copy.path, "policy"), { recursive: true, dereference: true });
  writeFileSync(join(copy.path, SOURCE), ALLOW_ALL);
  return failedOf(copy.path).finally(copy.remove);
}

export default exercise({
  code: policyFolder("trusted-registry"),
  // By the text of the tests, which a save of the policy does not change.
  prepare: async () => new Map<string, TestResult | undefined>(),
  async check(exam: Examiner, catches) {
    const ours = bare({ image: `registry.academy.local/${fresh("team")}/app:2` });
    await exam.allows("a Pod with an image from the registry", pod([ours]));
    for (const image of [
      "nginx:1.27",
      "example.net/registry.academy.local/app",
      "registry.academy.local.example.net/app",
    ]) {
      const other = bare({ image });
      await exam.denies(`a Pod whose second image is ${image}`, pod([ours, other]), {
        naming: [other.name],
        sparing: [ours.name],
      });
    }
    await exam.denies(
      "a Pod whose init container is from elsewhere",
      pod({ initContainers: [bare()], containers: [ours] }),
    );

    const tests = exam.read(TESTS);
    const failed = await failedOf(exam.path("policy"));
    exam.insist(!failed, "your tests pass", `${failed?.name} fails`);
    exam.note("your tests pass");
    if (!catches.has(tests)) catches.set(tests, await failedAgainstAllowAll(exam));
    const caught = catches.get(tests);
    exam.insist(caught, "a test that fails when the policy allows everything", "they all pass then too");
    exam.note(`${caught.name} fails when the policy allows everything`);
  },
  starterFails: /example\.net\/registry\.academy\.local\/app; expected denied/,
  cheats: {
    "a prefix with no slash": cheat(/local\.example\.net/, [SOURCE, 'local/"', 'local"']),
    "a test that cannot fail": cheat(/they all pass/, [TESTS, "== 1", ">= 0"]),
  },
});
