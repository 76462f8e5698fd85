import { validating } from "../../lab/authoring/index.js";
import {
  bare,
  cheat,
  exercise,
  FATES,
  fateOf,
  MEMORY_LIMIT,
  pod,
  type Question,
  registerBriefly,
  startSideServer,
  testPredictions,
  webhookAt,
} from "../../lab/course/checking/index.js";

const crashing = validating({
  ...MEMORY_LIMIT,
  handle() {
    throw new TypeError("Cannot read properties of undefined (reading 'memory')");
  },
});

export default exercise({
  async check(exam) {
    const ask = (trouble: "is down" | "throws", failurePolicy: string, failOpen = false): Question => ({
      question: `the webhook ${trouble}, under ${failurePolicy}${failOpen ? " and --fail-open" : ""}`,
      choices: FATES,
      async observe() {
        const server = await startSideServer(exam, { hook: crashing, failOpen });
        await registerBriefly(exam, webhookAt(exam, { url: server.url }, { failurePolicy }));
        if (trouble === "is down") server.stop();
        return fateOf(await exam.send("a Pod with no limit", pod([bare()])));
      },
    });
    await testPredictions(exam, {
      downFail: ask("is down", "Fail"),
      downIgnore: ask("is down", "Ignore"),
      throwsIgnore: ask("throws", "Ignore"),
      throwsFailOpen: ask("throws", "Fail", true),
      downFailOpen: ask("is down", "Fail", true),
    });
  },
  starterFails: /"downFail".*still blank/,
  cheats: {
    "Ignore covers a crash": cheat(/"throwsIgnore"; happened denied/, ["answers.yaml", "denied", "admitted"]),
    "--fail-open covers an outage": cheat(/"downFailOpen"; happened failed/, [
      "answers.yaml",
      "downFailOpen: failed",
      "downFailOpen: admitted",
    ]),
  },
});
