import type { VNode } from "preact";
import type { ActiveFault } from "../../../faults/request.js";
import { ask } from "../link/api.js";
import { useTask } from "../link/use-task.js";
import { useFaultState } from "./state.js";

export function FaultBanner(): VNode | null {
  const { active, mystery, drill } = useFaultState();
  const { problem, isRunning, run } = useTask<unknown>();
  if (active.length === 0 && !mystery && !drill) return null;
  const listed = active.map(describe).join(", ");
  const [title, text, action] = mystery
    ? ["A mystery is open.", "Find out what is broken. Calls stay hidden until you have.", "End it"]
    : drill
      ? ["A drill is running.", listed, "Stop it"]
      : ["Broken on purpose:", listed, "Clear all"];
  return (
    <div class="banner fault" role="alert">
      <strong>{title}</strong>
      <span>{problem?.message ?? text}</span>
      <button type="button" aria-busy={isRunning} onClick={() => run(() => ask("clearFaults", {}))}>
        {action}
      </button>
    </div>
  );
}

function describe({ name, hook, once, rate, forMs }: ActiveFault): string {
  const limits = [
    hook,
    once && "next call",
    rate && `${Math.round(rate * 100)}% of calls`,
    forMs && `for ${forMs / 1000} s`,
  ].filter(Boolean);
  return limits.length > 0 ? `${name} (${limits.join(", ")})` : name;
}
