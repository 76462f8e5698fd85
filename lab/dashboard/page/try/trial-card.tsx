import type { VNode } from "preact";
import type { HookAnswer } from "../../../diagnosis/why/decide.js";
import type { HookReport, TrialReport } from "../../../trial/report.js";
import { Diff } from "../parts/code.js";
import { qualifiedName } from "../parts/format.js";
import { Card } from "../parts/layout.js";
import { Badge, ProblemNote, Trouble, VerdictBadge } from "../parts/notes.js";
import { Sentence } from "../parts/sentence.js";

export function TrialCard({ report, why = [] }: { report: TrialReport; why?: HookAnswer[] }): VNode {
  const { kind, operation, verdict, message, hint, warnings, hooks = [] } = report;
  const others = why.filter(
    (other) => !hooks.some(({ hook, kind }) => hook === other.hook && kind === other.kind),
  );
  const tools = (
    <>
      <span class="muted">{operation}</span>
      <VerdictBadge verdict={verdict} />
    </>
  );
  return (
    <Card title={`${kind} ${qualifiedName(report)}`} tools={tools}>
      <div class="body">
        {message && <p class="message">{message}</p>}
        {hint && <ProblemNote problem={{ message: hint }} tone="warn" />}
        {verdict === "not-called" && <p>Admitted, but none of the lab's hooks was asked.</p>}
        <Trouble of={{ warnings }} />
        {hooks.length > 0 && (
          <>
            <h3>Called, in order</h3>
            <ol class="hooks">
              {hooks.map((hook, index) => (
                <CalledHook key={index} report={hook} />
              ))}
            </ol>
          </>
        )}
        {others.length > 0 && (
          <>
            <h3>Other hooks</h3>
            <ul class="hooks">
              {others.map((answer, index) => (
                <OtherHook key={index} answer={answer} />
              ))}
            </ul>
          </>
        )}
      </div>
    </Card>
  );
}

function CalledHook({ report }: { report: HookReport }): VNode {
  const { hook, kind, decision, diff, secondDiff } = report;
  return (
    <li>
      <div class="row">
        <strong>{hook}</strong> <span class="muted">{kind}</span> <VerdictBadge verdict={decision} />
      </div>
      <Trouble of={report} />
      {diff && <Diff text={diff} />}
      {secondDiff && (
        <div class="note warn">
          <p>It is not idempotent. Given its own output, it changes it again:</p>
          <Diff text={secondDiff} />
        </div>
      )}
    </li>
  );
}

/** One that was skipped, or one whose call the lab did not see: it failed on the way, or is served elsewhere. */
function OtherHook({ answer: { hook, kind, called, decision, reason } }: { answer: HookAnswer }): VNode {
  const verdict = called === false ? "not-called" : decision;
  return (
    <li>
      <div class="row">
        <strong>{hook}</strong> <span class="muted">{kind}</span>
        {verdict ? (
          <VerdictBadge verdict={verdict} />
        ) : (
          <Badge tone="info">{called ? "called" : "unknown"}</Badge>
        )}
      </div>
      <p class="muted">
        <Sentence text={reason} />
      </p>
    </li>
  );
}
