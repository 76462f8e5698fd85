import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { DrillReport } from "../../../drills/report.js";
import { ask, type Result } from "../link/api.js";
import { useTask } from "../link/use-task.js";
import { Choice } from "../parts/fields.js";
import { milliseconds } from "../parts/format.js";
import { Card, Facts, Table } from "../parts/layout.js";
import { Badge, ProblemNote } from "../parts/notes.js";
import { Sentence } from "../parts/sentence.js";
import { RequestStrip } from "./request-strip.js";
import { useSteps } from "./state.js";

export function DrillCard(): VNode {
  const { value: listed, run: list } = useTask<Result<"listDrills">>();
  useEffect(() => list(() => ask("listDrills", {})), []);
  const drills = listed?.drills ?? [];
  const [wanted, setWanted] = useState("");
  const chosen = drills.find(({ name }) => name === wanted) ?? drills[0];
  const { problem, run } = useTask<unknown>();
  const { steps, isRunning, stopped } = useSteps("scenario");
  const report = steps.find((step) => step.step === "finished")?.report;
  const timeline =
    report?.timeline ?? steps.flatMap((step) => (step.step === "timeline" ? [step.entry] : []));

  const tools = chosen && (
    <>
      <Choice
        label="Scenario"
        options={drills.map(({ name }) => name)}
        value={chosen.name}
        onChange={setWanted}
      />
      <button
        type="button"
        class="primary"
        disabled={isRunning}
        onClick={() => run(() => ask("runDrill", { name: chosen.name }))}
      >
        Run drill
      </button>
    </>
  );
  return (
    <Card title="Drill" tools={tools}>
      <div class="body">
        <p class="muted">
          <Sentence text={chosen?.description ?? ""} />
        </p>
        <ProblemNote problem={problem ?? (stopped ? { message: stopped } : undefined)} tone="warn" />
        {report && <Findings report={report} />}
      </div>
      {timeline.length > 0 && (
        <Table head={["At", `Timeline of ${steps[0]?.name}`]}>
          {timeline.map(({ atMs, step, text }) => (
            <tr key={`${atMs} ${step}`}>
              <td class="muted tight">{milliseconds(atMs)}</td>
              <td class="wide">{text}</td>
            </tr>
          ))}
        </Table>
      )}
    </Card>
  );
}

function Findings({ report }: { report: DrillReport }): VNode {
  const { name, passed, sent, refused, wronglyAdmitted, recoveryMs, checks, notes } = report;
  return (
    <>
      <div class="row">
        <strong>{name}</strong> <Badge tone={passed ? "good" : "bad"}>{passed ? "passed" : "failed"}</Badge>
      </div>
      <Facts
        layout="large"
        of={{
          Requests: sent,
          Refused: refused,
          "Wrongly admitted": wronglyAdmitted ?? "not measured",
          Recovery: recoveryMs === null ? "never" : milliseconds(recoveryMs),
        }}
      />
      <RequestStrip report={report} />
      <ul class="steps">
        {checks.map(({ expectation, observed, passed }) => (
          <li key={expectation} class={passed ? undefined : "missed"}>
            {expectation} {observed !== expectation && <span class="muted">({observed})</span>}
          </li>
        ))}
      </ul>
      {notes.map((message) => (
        <ProblemNote key={message} problem={{ message }} tone="quiet" />
      ))}
    </>
  );
}
