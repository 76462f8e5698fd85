import type { VNode } from "preact";
import type { HookReport, TrialReport } from "../../../trial/report.js";
import { Diff } from "../parts/code.js";
import { qualifiedName } from "../parts/format.js";
import { Card } from "../parts/layout.js";
import { Trouble, VerdictBadge } from "../parts/notes.js";

export function TrialCard({ report }: { report: TrialReport }): VNode {
  const { kind, operation, verdict, message, warnings, hooks = [] } = report;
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
