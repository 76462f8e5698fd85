import type { VNode } from "preact";
import type { MatrixCell } from "../../../drills/report.js";
import type { FailurePolicy, Outcome } from "../../../faults/table.js";
import { counted } from "../../../output/counted.js";
import { ask } from "../link/api.js";
import { useTask } from "../link/use-task.js";
import { Card, Table } from "../parts/layout.js";
import { Badge, ProblemNote, type Tone } from "../parts/notes.js";
import { useSteps } from "./state.js";

const POLICIES: FailurePolicy[] = ["Fail", "Ignore"];
const TONES: Record<Outcome, Tone> = { refused: "warn", unchecked: "bad", slow: "info", unaffected: "good" };

export function MatrixCard(): VNode {
  const { problem, run } = useTask<unknown>();
  const { steps, isRunning, stopped } = useSteps("matrix");
  const report = steps.find((step) => step.step === "matrix-finished")?.report;
  const cells = report?.cells ?? steps.flatMap((step) => (step.step === "cell" ? [step.cell] : []));
  const tools = (
    <>
      {isRunning && <span class="muted">{counted(cells.length, "cell")} so far</span>}
      {report && <Badge tone={report.passed ? "good" : "bad"}>{report.passed ? "passed" : "failed"}</Badge>}
      <button type="button" disabled={isRunning} onClick={() => run(() => ask("runMatrix", {}))}>
        Run matrix
      </button>
    </>
  );
  return (
    <Card title="Matrix" tools={tools}>
      <div class="body">
        <p class="muted">Every fault against your hooks, under each failure policy.</p>
        <ProblemNote problem={problem ?? (stopped ? { message: stopped } : undefined)} tone="warn" />
        {report?.notes.map((message) => (
          <ProblemNote key={message} problem={{ message }} tone="quiet" />
        ))}
      </div>
      {cells.length > 0 && (
        <Table head={["Fault", ...POLICIES]}>
          {[...new Set(cells.map(({ fault }) => fault))].map((fault) => (
            <tr key={fault}>
              <td class="tight">{fault}</td>
              {POLICIES.map((policy) => (
                <Cell
                  key={policy}
                  of={cells.find((cell) => cell.fault === fault && cell.failurePolicy === policy)}
                />
              ))}
            </tr>
          ))}
        </Table>
      )}
    </Card>
  );
}

function Cell({ of: cell }: { of?: MatrixCell }): VNode {
  if (!cell?.outcome) return <td class="muted">{cell?.skipped}</td>;
  const { outcome, message, wronglyAdmitted, checks } = cell;
  return (
    <td title={message}>
      <Badge tone={TONES[outcome]}>{outcome}</Badge>
      {wronglyAdmitted ? <span class="muted"> {wronglyAdmitted} wrongly admitted</span> : null}
      {checks
        .filter(({ passed }) => !passed)
        .map(({ expectation, observed }) => (
          <ProblemNote key={expectation} problem={{ message: `Expected: ${expectation}`, fix: observed }} />
        ))}
    </td>
  );
}
