import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { CallDetail, ReplayReport } from "../../call-methods.js";
import { ask } from "../link/api.js";
import { useTask } from "../link/use-task.js";
import { Diff } from "../parts/code.js";
import { TextField } from "../parts/fields.js";
import { ProblemNote, type Tone, VerdictBadge } from "../parts/notes.js";

const REPLAY_WORDS: Record<ReplayReport["result"], [Tone, string]> = {
  same: ["good", "Today's code gives the same answer"],
  changed: ["bad", "Today's code decides differently"],
  reworded: ["warn", "Today's code decides the same, in other words"],
  unreliable: ["warn", "This replay is unreliable"],
  skipped: ["quiet", "Not replayed"],
};

/** The buttons for an opened call, in a row after `children`, and what they lead to. */
export function CallActions({ call, children }: { call: CallDetail; children: ComponentChildren }): VNode {
  const replay = useTask<ReplayReport>();
  const [isSaving, setSaving] = useState(false);
  return (
    <>
      <div class="row">
        {children}
        <button
          type="button"
          class="push"
          aria-busy={replay.isRunning}
          onClick={() => replay.run(() => ask("replay", { id: call.id }))}
        >
          Replay
        </button>
        <button type="button" aria-expanded={isSaving} onClick={() => setSaving(!isSaving)}>
          Save as fixture
        </button>
      </div>
      {isSaving && <FixtureForm call={call} />}
      <ProblemNote problem={replay.problem} />
      {replay.value && <ReplayNote report={replay.value} />}
    </>
  );
}

function ReplayNote({ report: { result, reason, now, diff } }: { report: ReplayReport }): VNode {
  const [tone, words] = REPLAY_WORDS[result];
  return (
    <div class={`note ${tone}`} role="status">
      <p>{[words, reason].filter(Boolean).join(": ")}.</p>
      {now && (
        <p>
          <VerdictBadge verdict={now.decision} /> {[now.message, ...(now.warnings ?? [])].join(" ")}
        </p>
      )}
      {diff && <Diff text={diff} />}
    </div>
  );
}

function FixtureForm({ call }: { call: CallDetail }): VNode {
  const [name, setName] = useState(
    `${call.name?.replace(/[^\w.]+/g, "-").replace(/^\W+/, "") || "call"}-${call.decision}`,
  );
  const { value: saved, problem, run } = useTask<{ file: string }>();
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => form.current?.querySelector("input")?.select(), []);
  const onSubmit = (event: Event): void => {
    event.preventDefault();
    run(() => ask("saveFixture", { id: call.id, name }));
  };
  if (saved) {
    return (
      <p class="note good" role="status">
        Saved as <code>{saved.file}</code>.
        {call.redacted && " Its request has [redacted] where secrets were. Put test values there."}
      </p>
    );
  }
  return (
    <>
      <form class="row fixture" ref={form} onSubmit={onSubmit}>
        <TextField label="Name in fixtures/" value={name} onChange={setName} />
        <button type="submit" class="primary">
          Save
        </button>
      </form>
      <ProblemNote problem={problem} />
    </>
  );
}
