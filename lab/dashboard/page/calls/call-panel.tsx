import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { CallDetail } from "../../call-methods.js";
import { ask } from "../link/api.js";
import { useTask } from "../link/use-task.js";
import { Diff, Yaml } from "../parts/code.js";
import { Tabs } from "../parts/fields.js";
import { clock, milliseconds, qualifiedName } from "../parts/format.js";
import { Facts } from "../parts/layout.js";
import { Badge, ProblemNote, Trouble, VerdictBadge } from "../parts/notes.js";
import { CallActions } from "./call-actions.js";

export function CallPanel({ id, onClose }: { id: number; onClose(): void }): VNode {
  const { value: call, problem, run } = useTask<CallDetail>();
  useEffect(() => run((signal) => ask("call", { id }, signal)), [id]);
  // The list beside it draws many times a second.
  const body = useMemo(() => call && <CallBody call={call} />, [call]);
  return (
    <aside class="call-panel" aria-label="Call" onKeyDown={({ key }) => key === "Escape" && onClose()}>
      <header>
        {call && <VerdictBadge verdict={call.decision} />}
        <h2>
          <span class="muted">#{call?.id ?? id}</span> {call?.operation} {call?.resource}{" "}
          {call && qualifiedName(call)}
        </h2>
        <button type="button" class="plain" aria-label="Close" title="Close (Esc)" onClick={onClose}>
          ✕
        </button>
      </header>
      <ProblemNote problem={problem} />
      {body}
    </aside>
  );
}

function CallBody({ call }: { call: CallDetail }): VNode {
  const { diff, request, reply, patch, status, version, fault, message, failure } = call;
  const documents = Object.entries({
    Diff: diff || undefined,
    Request: request,
    Reply: reply,
    Patch: patch,
  }).filter(([, text]) => text !== undefined);
  const [wanted, setWanted] = useState("");
  const [shown = "", text = ""] = documents.find(([name]) => name === wanted) ?? documents[0] ?? [];
  return (
    <>
      {message && message !== failure?.message && <p class="message">{message}</p>}
      <Trouble of={call} />
      <Facts
        of={{
          Hook: call.hook,
          User: call.user,
          Time: clock(call.time),
          Took: milliseconds(call.ms),
          Code: version === undefined ? undefined : `version ${version}`,
          HTTP: status || "no reply",
          "Dry run": call.dryRun ? "yes" : undefined,
          Fault: fault && <Badge tone="fault">{fault}</Badge>,
        }}
      />
      <CallActions key={call.id} call={call}>
        <Tabs label="Document" options={documents.map(([name]) => name)} value={shown} onChange={setWanted} />
      </CallActions>
      {shown === "Diff" ? <Diff text={text} /> : <Yaml text={text || "(empty)"} />}
    </>
  );
}
