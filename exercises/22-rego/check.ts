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

export default exercise({
  code: policyFolder("trusted-registry"),
  async check(exam: Examiner) {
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

    const broken = createScratchDirectory();
    exam.teardown.add(broken.remove);
    cpSync(exam.path("policy"), join(broken.path, "policy"), { recursive: true });
    writeFileSync(join(broken.path, SOURCE), ALLOW_ALL);
    const [failed, caught] = await Promise.all([failedOf(exam.path("policy")), failedOf(broken.path)]);
    exam.about();
    exam.insist(!failed, "your tests pass", `${failed?.name} fails`);
    exam.note("your tests pass");
    exam.insist(caught, "a test that fails when the policy allows everything", "they all pass then too");
    exam.note(`${caught.name} fails when the policy allows everything`);
  },
  starterFails: /example\.net\/registry\.academy\.local\/app; expected denied/,
  cheats: {
    "a prefix with no slash": cheat(/local\.example\.net/, [SOURCE, 'local/"', 'local"']),
    "a test that cannot fail": cheat(/they all pass/, [TESTS, "== 1", ">= 0"]),
  },
});
