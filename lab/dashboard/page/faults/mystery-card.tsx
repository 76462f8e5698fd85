import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { MysteryAnswer, MysteryStart } from "../../../drills/report.js";
import { counted } from "../../../output/counted.js";
import { ask } from "../link/api.js";
import { useTask } from "../link/use-task.js";
import { TextField } from "../parts/fields.js";
import { Card } from "../parts/layout.js";
import { ProblemNote } from "../parts/notes.js";
import { Lesson } from "./lesson.js";
import { useFaultState, useSteps } from "./state.js";

export function MysteryCard(): VNode {
  const { mystery: isOpen } = useFaultState();
  const answer = useSteps("mystery").steps.findLast((step) => step.step === "answered")?.answer;
  const start = useTask<MysteryStart>();
  const { problem, run } = useTask<unknown>();
  const [guess, setGuess] = useState("");
  const onSubmit = (event: Event): void => {
    event.preventDefault();
    run(() => ask("answerMystery", { name: guess.trim() }));
  };
  const tools = isOpen ? (
    <button type="button" onClick={() => run(() => ask("answerMystery", { giveUp: true }))}>
      Give up
    </button>
  ) : (
    <button
      type="button"
      aria-busy={start.isRunning}
      onClick={() => start.run(() => ask("startMystery", {}))}
    >
      Start a mystery
    </button>
  );
  return (
    <Card title="Mystery" tools={tools}>
      <div class="body">
        <p class="muted">
          A hidden fault. Investigate with <code>hooklab kubectl</code> and <code>openssl</code>, then name
          it.
          {isOpen && start.value && (
            <>
              {" "}
              The hooks are served at <code>{start.value.url}</code>.
            </>
          )}
        </p>
        {isOpen && (
          <form class="row" onSubmit={onSubmit}>
            <TextField label="The fault is" value={guess} onChange={setGuess} />
            <button type="submit" class="primary">
              Answer
            </button>
          </form>
        )}
        <ProblemNote problem={start.problem ?? problem} />
        {answer && <Answer answer={answer} />}
      </div>
    </Card>
  );
}

function Answer({ answer: { correct, fault, hint, ms, guesses } }: { answer: MysteryAnswer }): VNode {
  if (!fault) return <ProblemNote problem={{ message: "That is not it.", fix: hint }} tone="warn" />;
  return (
    <div class={`note ${correct ? "good" : "quiet"}`} role="status">
      <p>
        It was <strong>{fault.name}</strong>.
        {correct && ` Solved in ${Math.round(ms / 1000)} s, with ${counted(guesses, "guess", "guesses")}.`}
      </p>
      <Lesson fault={fault} />
    </div>
  );
}
