import { parseJson } from "../../lab/calls/redact.js";
import { answerTo, cheat, type Examiner, exercise, settleClaims } from "../../lab/course/checking/index.js";
import type { CycleReport } from "../../lab/cycle/cycle.js";
import { formatMs } from "../../lab/output/terminal.js";

export default exercise({
  async check(exam: Examiner) {
    const claim = answerTo(exam, "speedup");
    const claimed = Number.parseFloat(claim);
    exam.insist(claimed >= 2, "a claim that could turn out false: a number, 2 or more", `it says "${claim}"`);
    exam.note(`your claim: at least ${claimed}× faster`);

    const text = exam.read("cycle.json");
    const { total, notice, load, roundTrip, compare } = (parseJson(text) ?? {}) as Partial<CycleReport>;
    exam.insist(
      total && notice && load && roundTrip && compare,
      "cycle.json, as `hooklab cycle --compare --json` prints it",
      text === ""
        ? "it is empty, as it is while the command runs"
        : "it does not hold the figures of both loops",
    );
    exam.findings.measurements = {
      "Save to decision, median": total.p50,
      "Of that, noticing the save": notice.p50,
      "Of that, loading the code": load.p50,
      "Of that, the round trip": roundTrip.p50,
      "Save to decision under tsx watch, median": compare.total.p50,
    };
    for (const [what, ms] of Object.entries(exam.findings.measurements))
      exam.note(`${what}: ${formatMs(ms)}`);
    const speedup = compare.total.p50 / total.p50;
    settleClaims(exam, {
      speedup: {
        question: "the same edits under hooklab and under tsx watch",
        predicted: `at least ${claimed}× faster`,
        observed: `${speedup.toFixed(1)}× faster`,
        held: speedup >= claimed,
        evidence: `medians of ${formatMs(total.p50)} and ${formatMs(compare.total.p50)}`,
      },
    });
  },
  starterFails: /"speedup".*still blank/,
  cheats: {
    "a claim that cannot fail": cheat(
      /could turn out false/,
      ["answers.yaml", "2", "0"],
      ["commands.sh", /.+/, "true"],
    ),
    "no measurement": cheat(/figures of both loops/, ["commands.sh", /.+>/, "echo {} >"]),
  },
});
