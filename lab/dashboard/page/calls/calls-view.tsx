import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { DECISIONS } from "../../../calls/filter.js";
import { counted } from "../../../output/counted.js";
import type { CallRow } from "../../protocol.js";
import { useLab } from "../link/store.js";
import { Choice, Search } from "../parts/fields.js";
import { qualifiedName, searchFor } from "../parts/format.js";
import { Empty } from "../parts/notes.js";
import { CallList } from "./call-list.js";
import { CallPanel } from "./call-panel.js";

const searchTexts = new WeakMap<CallRow, string>();

export function CallsView(): VNode {
  const live = useLab((state) => state.calls);
  const hooks = useLab((state) => state.hooks);
  const [filter, setFilter] = useState({ query: "", decision: "", hook: "" });
  const [openId, setOpenId] = useState<number>();
  // The list stands still while it is paused or scrolled, or nobody could read or click a busy one.
  const [held, setHeld] = useState<{ calls: CallRow[]; by: "pause" | "scroll" }>();
  const calls = held?.calls ?? live;
  const waiting = (live.at(-1)?.id ?? 0) - (calls.at(-1)?.id ?? 0);

  const rows = useMemo(() => {
    const { query, decision, hook } = filter;
    const matches = searchFor(query);
    const fits = (call: CallRow): boolean =>
      (!decision || call.decision === decision) && (!hook || call.hook === hook) && matches(textOf(call));
    return calls.filter(fits).reverse();
  }, [calls, filter]);

  const narrow = (field: keyof typeof filter) => (value: string) => {
    setFilter({ ...filter, [field]: value });
    if (held?.by === "scroll") setHeld(undefined);
  };
  const onScrolled = (isScrolled: boolean): void => {
    if (isScrolled && !held) setHeld({ calls, by: "scroll" });
    else if (!isScrolled && held?.by === "scroll") setHeld(undefined);
  };
  const [resumed, setResumed] = useState(0);
  const resume = (): void => {
    setHeld(undefined);
    setResumed(resumed + 1);
  };

  return (
    <div class="calls">
      <div class="toolbar">
        <Search label="Search calls" value={filter.query} onChange={narrow("query")} />
        <Choice
          label="Decision"
          none="Any decision"
          options={DECISIONS}
          value={filter.decision}
          onChange={narrow("decision")}
        />
        <Choice
          label="Hook"
          none="Any hook"
          options={hooks.map(({ name }) => name)}
          value={filter.hook}
          onChange={narrow("hook")}
        />
        <output class="muted push" aria-label="Calls shown" aria-live="off">
          {rows.length < calls.length && `${rows.length.toLocaleString("en")} of `}
          {counted(calls.length, "call")}
        </output>
        {held && (waiting > 0 || held.by === "pause") ? (
          <button type="button" class="primary" onClick={resume}>
            {waiting > 0 ? `Show ${waiting.toLocaleString("en")} new` : "Resume"}
          </button>
        ) : (
          <button type="button" onClick={() => setHeld({ calls, by: "pause" })}>
            Pause
          </button>
        )}
      </div>
      <div class="split">
        {rows.length > 0 ? (
          <CallList
            key={JSON.stringify([filter, resumed])}
            {...{ rows, openId, onScrolled }}
            onOpen={setOpenId}
          />
        ) : calls.length > 0 ? (
          <Empty title="No call matches">Change the search or the filters.</Empty>
        ) : (
          <Empty title="No calls yet">
            Send the cluster something: paste a manifest in <a href="#try">Try</a>, or run{" "}
            <code>hooklab kubectl apply -f FILE</code>. Each call of a hook appears here.
          </Empty>
        )}
        {openId !== undefined && <CallPanel id={openId} onClose={() => setOpenId(undefined)} />}
      </div>
    </div>
  );
}

function textOf(call: CallRow): string {
  let text = searchTexts.get(call);
  if (text === undefined) {
    const { id, hook, operation, resource, user, decision, message, fault } = call;
    const fields = [`#${id}`, hook, operation, resource, qualifiedName(call), user, decision, message, fault];
    text = fields.join(" ").toLowerCase();
    searchTexts.set(call, text);
  }
  return text;
}
