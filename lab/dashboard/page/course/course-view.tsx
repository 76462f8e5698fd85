import type { VNode } from "preact";
import type { CheckResult, ExerciseSummary } from "../../../course/events.js";
import { ask } from "../link/api.js";
import { useNewest } from "../link/store.js";
import { useTask } from "../link/use-task.js";
import { Card, Facts } from "../parts/layout.js";
import { Markdown } from "../parts/markdown.js";
import { Badge, Empty, ProblemNote, type Tone } from "../parts/notes.js";
import { Sentence } from "../parts/sentence.js";

const OUTCOME_TONES: Record<CheckResult["outcome"], Tone> = {
  passed: "good",
  failed: "bad",
  skipped: "quiet",
};
const STATE_MARKS: Record<ExerciseSummary["state"], string> = { done: "✓", todo: "", unavailable: "–" };

export function CourseView(): VNode {
  const course = useNewest("course");
  const { problem, isRunning, run } = useTask<unknown>();
  if (!course) {
    return (
      <div class="stack page">
        <Empty title="This lab is not running the course">
          Run <code>hooklab learn</code> and open the address that it prints. Your progress and the current
          exercise appear here.
        </Empty>
      </div>
    );
  }
  const { exercises, current, page, hints, result } = course;
  const check = (name: string): void => run(() => ask("courseCheck", { name }));
  const tools = (
    <>
      {result && <Badge tone={OUTCOME_TONES[result.outcome]}>{result.outcome}</Badge>}
      <button type="button" onClick={() => run(() => ask("courseHint", { name: current }))}>
        Hint
      </button>
      <button type="button" aria-busy={isRunning} onClick={() => check(current)}>
        Check again
      </button>
    </>
  );
  return (
    <div class="course">
      <Contents {...{ exercises, current }} onOpen={check} />
      <div class="stack" key={current}>
        <ProblemNote problem={problem} />
        <Card title="Check" tools={tools}>
          <div class="body" aria-live="polite">
            {result ? <Outcome result={result} /> : <p class="muted">Checking…</p>}
          </div>
        </Card>
        {hints.map((hint, index) => (
          <Card key={hint} title={`Hint ${index + 1}`}>
            <Markdown text={hint} />
          </Card>
        ))}
        <article class="card">
          <Markdown text={page} />
        </article>
      </div>
    </div>
  );
}

function Contents({
  exercises,
  current,
  onOpen,
}: {
  exercises: ExerciseSummary[];
  current: string;
  onOpen(name: string): void;
}): VNode {
  const done = exercises.filter(({ state }) => state === "done").length;
  return (
    <nav class="contents" aria-label="Exercises">
      <label>
        {done} of {exercises.length} done
        <progress value={done} max={exercises.length} />
      </label>
      {exercises.map(({ name, title, stage, state }, index) => (
        <div key={name}>
          {stage !== exercises[index - 1]?.stage && <h3>{stage}</h3>}
          <button
            type="button"
            class={state}
            aria-current={name === current}
            title={`${name}: ${state}`}
            onClick={() => onOpen(name)}
          >
            <span class="mark">{STATE_MARKS[state] || index + 1}</span>
            <span>
              <Sentence text={title} />
            </span>
          </button>
        </div>
      ))}
    </nav>
  );
}

function Outcome({ result: { steps, shortfall, reason } }: { result: CheckResult }): VNode {
  const sentence = (text?: string): VNode | undefined => (text ? <Sentence text={text} /> : undefined);
  return (
    <>
      {steps.length > 0 && (
        <ul class="steps">
          {steps.map((step) => (
            <li key={step}>{sentence(step)}</li>
          ))}
        </ul>
      )}
      {shortfall && (
        <div class="note bad">
          <Facts
            layout="list"
            of={{
              Sent: sentence(shortfall.sent),
              Expected: sentence(shortfall.expected),
              Happened: sentence(shortfall.happened),
              "Try it": shortfall.retry && <code>{shortfall.retry}</code>,
            }}
          />
        </div>
      )}
      {reason && <p>{sentence(reason)}</p>}
    </>
  );
}
