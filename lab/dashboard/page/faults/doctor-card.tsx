import type { VNode } from "preact";
import type { DoctorReport, Examination, Finding, Probe } from "../../../diagnosis/doctor/finding.js";
import { counted } from "../../../output/counted.js";
import { ask } from "../link/api.js";
import { useTask } from "../link/use-task.js";
import { clock } from "../parts/format.js";
import { Card, Facts, Table } from "../parts/layout.js";
import { Badge, ProblemNote, type Tone } from "../parts/notes.js";
import { Sentence } from "../parts/sentence.js";
import { useFaultState } from "./state.js";

const PROBE_TONES: Record<Probe["result"], Tone> = { passed: "good", failed: "bad", skipped: "quiet" };

export function DoctorCard(): VNode {
  const { value: report, problem, isRunning, run } = useTask<DoctorReport & { at: number }>();
  const { mystery } = useFaultState();
  const examine = (): void =>
    run(async (signal) => ({ ...(await ask("doctor", {}, signal)), at: Date.now() }));
  const tools = (
    <>
      {report && <span class="muted">{clock(report.at)}</span>}
      <button type="button" aria-busy={isRunning} disabled={mystery} onClick={examine}>
        Examine
      </button>
    </>
  );
  return (
    <Card title="Doctor" tools={tools}>
      <div class="body" aria-live="polite" aria-busy={isRunning}>
        <ProblemNote problem={problem} />
        {report ? (
          <Report report={report} />
        ) : (
          <p class="muted">
            {mystery
              ? "Doctor would give the mystery away."
              : "Probes every webhook on the cluster and names what is wrong, from evidence alone."}
          </p>
        )}
      </div>
    </Card>
  );
}

function Report({ report: { findings, webhooks, notes } }: { report: DoctorReport }): VNode {
  return (
    <>
      {findings.length === 0 && (
        <p class="note good">Found nothing wrong with {counted(webhooks.length, "webhook")}.</p>
      )}
      {findings.map((finding, index) => (
        <FindingNote key={index} finding={finding} />
      ))}
      {notes.map((message) => (
        <ProblemNote key={message} problem={{ message }} tone="quiet" />
      ))}
      {webhooks.length > 0 && (
        <details>
          <summary>Probes</summary>
          {webhooks.map((examination, index) => (
            <Probes key={index} of={examination} />
          ))}
        </details>
      )}
    </>
  );
}

function FindingNote({
  finding: { severity, cause, webhook, evidence, from, fix },
}: {
  finding: Finding;
}): VNode {
  const [words = "", ...command] = fix.split("\n");
  return (
    <div class={`note ${severity === "error" ? "bad" : "warn"}`}>
      <p>
        <strong>{cause}</strong> <span class="muted">{severity} in</span> {webhook}
      </p>
      <Facts
        layout="list"
        of={{ Evidence: <Sentence text={evidence} />, From: from, Fix: <Sentence text={words} /> }}
      />
      {command.length > 0 && <pre class="command">{command.join("\n")}</pre>}
    </div>
  );
}

function Probes({ of: { webhook, probes } }: { of: Examination }): VNode {
  return (
    <Table head={["Result", "From", webhook]}>
      {probes.map(({ from, result, detail }, index) => (
        <tr key={index}>
          <td>
            <Badge tone={PROBE_TONES[result]}>{result}</Badge>
          </td>
          <td class="muted tight">{from}</td>
          <td class="wide">{detail}</td>
        </tr>
      ))}
    </Table>
  );
}
