import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { ask, type Result } from "../link/api.js";
import { useTask } from "../link/use-task.js";
import { TextField } from "../parts/fields.js";
import { Empty, ProblemNote } from "../parts/notes.js";
import { TrialCard } from "./trial-card.js";

const SAMPLE = `apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
    - name: app
      image: nginx:1.27
`;

// Outlives the view and the lab's restarts. It may hold a Secret, so the browser is not asked to store it.
let lastDraft = { text: SAMPLE, namespace: "" };

export function TryView(): VNode {
  const [draft, setDraft] = useState(lastDraft);
  lastDraft = draft;
  const { value: reports, problem, isRunning, run } = useTask<Result<"try">>();
  const why = useTask<Result<"why">>();
  const submit = (event: Event): void => {
    event.preventDefault();
    const pasted = { text: draft.text, namespace: draft.namespace.trim() || undefined };
    why.cancel();
    run(async (signal) => {
      const tried = await ask("try", pasted, signal);
      // Afterwards, so that the verdict does not wait for it.
      why.run((signal) => ask("why", pasted, signal));
      return tried;
    });
  };
  return (
    <div class="try">
      <form
        onSubmit={submit}
        onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && submit(event)}
      >
        <textarea
          aria-label="Manifest"
          placeholder="Paste YAML or JSON"
          spellcheck={false}
          wrap="off"
          value={draft.text}
          onInput={(event) => setDraft({ ...draft, text: event.currentTarget.value })}
        />
        <div class="toolbar">
          <TextField
            label="Namespace"
            hint="if it names none"
            value={draft.namespace}
            onChange={(namespace) => setDraft({ ...draft, namespace })}
          />
          <span class="muted push">
            <kbd>Ctrl</kbd> <kbd>Enter</kbd>
          </span>
          <button type="submit" class="primary" aria-busy={isRunning}>
            Dry run
          </button>
        </div>
      </form>
      <section class="stack" aria-label="Results" aria-live="polite" aria-busy={isRunning}>
        <ProblemNote problem={problem} />
        {reports?.map((report, index) => (
          <TrialCard key={index} report={report} why={why.value?.[index]} />
        ))}
        <ProblemNote problem={why.problem} tone="warn" />
        {!reports && !problem && (
          <Empty title="Ask the cluster">
            Paste a manifest and start a dry run. You get the apiserver's verdict, the hooks that it called,
            and why it skipped the others. Nothing is stored.
          </Empty>
        )}
      </section>
    </div>
  );
}
