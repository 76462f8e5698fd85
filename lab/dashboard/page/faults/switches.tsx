import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { FaultListing, InjectResult } from "../../../faults/methods.js";
import type { FaultRequest } from "../../../faults/request.js";
import type { Layer } from "../../../faults/table.js";
import { ask } from "../link/api.js";
import { useLab } from "../link/store.js";
import { useTask } from "../link/use-task.js";
import { Choice } from "../parts/fields.js";
import { Card } from "../parts/layout.js";
import { ProblemNote } from "../parts/notes.js";
import { Sentence } from "../parts/sentence.js";
import { Lesson } from "./lesson.js";
import { useFaultState } from "./state.js";

type Limits = Omit<FaultRequest, "name">;

const LAYERS: Record<Layer, string> = {
  review: "Review",
  http: "HTTP",
  network: "Network",
  tls: "TLS",
  patch: "Patch",
  configuration: "Configuration",
};
const SHARES: Record<string, Limits> = {
  "Next call": { once: true },
  "1 in 5": { rate: 0.2 },
  "1 in 2": { rate: 0.5 },
};
const DURATIONS: Record<string, Limits> = { "For 10 s": { forMs: 10_000 }, "For 1 min": { forMs: 60_000 } };

export function Switches(): VNode {
  const hooks = useLab((state) => state.hooks);
  const { value: listing, problem, run } = useTask<FaultListing>();
  // Which faults apply depends on the hooks.
  useEffect(() => run(() => ask("listFaults", {})), [hooks]);
  const [hook, setHook] = useState("");
  const [share, setShare] = useState("");
  const [duration, setDuration] = useState("");
  const limits = { hook: hook || undefined, ...SHARES[share], ...DURATIONS[duration] };
  const faults = listing?.faults ?? [];
  const tools = (
    <>
      <Choice
        label="Hook"
        none="Every hook"
        options={hooks.map(({ name }) => name)}
        value={hook}
        onChange={setHook}
      />
      <Choice
        label="Share of calls"
        none="Every call"
        options={Object.keys(SHARES)}
        value={share}
        onChange={setShare}
      />
      <Choice
        label="Duration"
        none="Until cleared"
        options={Object.keys(DURATIONS)}
        value={duration}
        onChange={setDuration}
      />
    </>
  );
  return (
    <Card title="Faults" tools={tools}>
      <ProblemNote problem={problem} />
      {faults.map((fault, index) => (
        <div key={fault.name}>
          {fault.layer !== faults[index - 1]?.layer && <h3 class="layer">{LAYERS[fault.layer]}</h3>}
          <Switch fault={fault} limits={limits} />
        </div>
      ))}
    </Card>
  );
}

function Switch({ fault, limits }: { fault: FaultListing["faults"][number]; limits: Limits }): VNode {
  const { name, summary, unavailable } = fault;
  const { active, mystery, drill } = useFaultState();
  const isOn = active.some((other) => other.name === name);
  const { value: injected, problem, isRunning, run } = useTask<InjectResult | undefined>();
  const toggle = (): void =>
    run(() =>
      isOn ? ask("clearFaults", { name }).then(() => undefined) : ask("injectFault", { name, ...limits }),
    );
  return (
    <div class="switch">
      <button
        type="button"
        role="switch"
        aria-label={name}
        aria-checked={isOn}
        aria-busy={isRunning}
        disabled={mystery || drill || (!isOn && unavailable !== undefined)}
        onClick={toggle}
      />
      <details>
        <summary>
          <strong>{name}</strong>
          <span class="muted">
            <Sentence text={unavailable ?? summary} />
          </span>
        </summary>
        <Lesson fault={fault} />
      </details>
      <ProblemNote problem={problem} />
      {isOn && injected && (
        <div class="note fault">
          {injected.maskedBy.length > 0 && (
            <p>No call reaches it while {injected.maskedBy.join(" or ")} is on.</p>
          )}
          {injected.forecast.map((line) => (
            <p key={line}>{line}</p>
          ))}
        </div>
      )}
    </div>
  );
}
