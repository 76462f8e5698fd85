import {
  answerTo,
  bare,
  cheat,
  type Examiner,
  exercise,
  FATES,
  fateOf,
  limited,
  memoryLimit,
  pod,
  testPredictions,
} from "../../lab/course/checking/index.js";
import type { Target } from "../../lab/registration/target.js";

const TREATMENTS: Record<string, string> = { admitted: "harmless", denied: "denial", failed: "failed-call" };

export default exercise({
  given: [memoryLimit],
  async check(exam: Examiner) {
    const { methods, registrar } = exam.lab;
    await testPredictions(exam, {
      treatedAs: {
        question: "an allowed Pod, answered with the wrong uid",
        choices: ["harmless", "denial", "timeout", "failed-call"],
        async observe() {
          exam.teardown.add(() => methods.clearFaults({}));
          await methods.injectFault({ name: "wrong-uid" });
          const { answer, evidence } = fateOf(await exam.send("a Pod with a limit", pod([limited()])));
          return {
            answer: /deadline exceeded/.test(evidence) ? "timeout" : (TREATMENTS[answer] ?? answer),
            evidence,
          };
        },
      },
      underIgnore: {
        question: "a denied Pod, answered with the wrong uid, under Ignore",
        choices: FATES,
        async observe() {
          const ignoring = (target: Target): Target =>
            ({ ...target, hook: { ...target.hook, failurePolicy: "Ignore" } }) as Target;
          exam.teardown.add(await registrar.adjust(ignoring));
          return fateOf(await exam.send("a Pod with no limit", pod([bare()])));
        },
      },
    });

    const file = answerTo(exam, "file");
    exam.insist(
      /(^|\/)admissionreview\.go\b/.test(file),
      "the file that makes the message",
      `it is not made in ${file}`,
    );
    const name = answerTo(exam, "function");
    exam.insist(
      /\bVerifyAdmissionResponse\b/i.test(name),
      "the function that makes the message",
      `it is not made in ${name}`,
    );
    exam.note(`cited: ${name} in ${file}`);
  },
  starterFails: /"treatedAs".*still blank/,
  cheats: {
    "the common belief": cheat(/expected timeout.*\n.*expected response\.uid=/, [
      "answers.yaml",
      "failed-call",
      "timeout",
    ]),
    "a denial stays a denial": cheat(/happened admitted/, ["answers.yaml", "admitted", "denied"]),
    "the caller for the function": cheat(/not made in callHook/, [
      "answers.yaml",
      "VerifyAdmissionResponse",
      "callHook",
    ]),
  },
});
