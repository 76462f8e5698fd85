import type { ComponentChildren, VNode } from "preact";
import type { CallEvent, Decision } from "../../../session/events.js";
import type { Problem } from "../../../system/errors.js";
import type { Verdict } from "../../../trial/verdict.js";
import { Sentence } from "./sentence.js";

export type Tone = "good" | "bad" | "warn" | "info" | "fault" | "quiet";

const TONES: Record<Verdict | Decision, Tone> = {
  allowed: "good",
  authenticated: "good",
  converted: "good",
  patched: "info",
  denied: "bad",
  rejected: "bad",
  failed: "warn",
  error: "warn",
  "not-called": "quiet",
  "no-opinion": "quiet",
};

export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }): VNode {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function VerdictBadge({ verdict }: { verdict: Verdict | Decision }): VNode {
  return <Badge tone={TONES[verdict]}>{verdict.replace("-", " ")}</Badge>;
}

/** What a view shows while it has nothing: why, and what to do next. */
export function Empty({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <h3>{title}</h3>
      <p>{children}</p>
    </div>
  );
}

export function ProblemNote({
  problem,
  tone = "bad",
}: {
  problem?: Problem & { stack?: string };
  tone?: Tone;
}): VNode | null {
  if (!problem) return null;
  return (
    <div class={`note ${tone}`} role="alert">
      <p>
        <Sentence text={problem.message} />
      </p>
      {problem.fix && (
        <p class="fix">
          <Sentence text={problem.fix} />
        </p>
      )}
      {problem.stack && <pre>{problem.stack}</pre>}
    </div>
  );
}

/** What went wrong in a call, or nearly did. */
export function Trouble({
  of: { failure, problems = [], warnings = [] },
}: {
  of: Pick<CallEvent, "failure" | "problems" | "warnings">;
}): VNode {
  return (
    <>
      <ProblemNote problem={failure} />
      {[...problems, ...warnings.map((warning) => ({ message: `Warning: ${warning}` }))].map((problem) => (
        <ProblemNote key={problem.message} problem={problem} tone="warn" />
      ))}
    </>
  );
}
