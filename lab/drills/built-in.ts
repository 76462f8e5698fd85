import { FAULTS, type Fault, faultNamed, isFaultName, suggestion } from "../faults/table.js";
import { LabError } from "../system/errors.js";
import type { Scenario } from "./scenario.js";

const BUILT_IN_DRILLS: readonly Scenario[] = [
  {
    name: "outage",
    description: "The webhook is down under Fail: nothing gets in",
    fault: { name: "refuse" },
    failurePolicy: "Fail",
  },
  {
    name: "fail-open",
    description: "The webhook is down under Ignore: everything gets in",
    fault: { name: "refuse" },
    failurePolicy: "Ignore",
  },
  {
    name: "no-bypass",
    description: "With your own failure policy, an outage must admit nothing that you would deny",
    fault: { name: "refuse" },
    expect: { wronglyAdmitted: 0 },
  },
  {
    name: "lost-denial",
    description: "Under Ignore, a denial with the wrong uid becomes an admission",
    fault: { name: "wrong-uid" },
    failurePolicy: "Ignore",
  },
  {
    name: "certificate-expiry",
    description: "The serving certificate expires, and is replaced",
    fault: { name: "expired-cert" },
  },
  {
    name: "slow-webhook",
    description: "Every decision takes 300 ms longer",
    fault: { name: "latency", delayMs: 300 },
  },
  {
    name: "timeout",
    description: "The webhook stops answering, and each request waits out a timeout of 1 s",
    fault: { name: "hang" },
    timeoutSeconds: 1,
  },
  {
    name: "flaky-network",
    description: "Three connections in ten are reset, and the apiserver retries none",
    fault: { name: "reset", rate: 0.3 },
    requestsPerSecond: 40,
  },
  {
    name: "self-lockout",
    description: "A dead webhook that matches everything stops all writes",
    fault: { name: "lockout" },
  },
];

export interface DrillListing {
  drills: { name: string; description?: string; fault: string }[];
}

export function listDrills(): DrillListing {
  return {
    drills: BUILT_IN_DRILLS.map(({ name, description, fault }) => ({ name, description, fault: fault.name })),
  };
}

export function isDrillName(name: string): boolean {
  return isFaultName(name) || BUILT_IN_DRILLS.some((drill) => drill.name === name);
}

/** A built-in drill, or the plain drill of one fault. */
export function drillNamed(name: string): Scenario {
  const builtIn = BUILT_IN_DRILLS.find((drill) => drill.name === name);
  if (builtIn) return builtIn;
  if (isFaultName(name)) return plainDrill(faultNamed(name));
  const names = [...BUILT_IN_DRILLS, ...FAULTS].map((known) => known.name);
  throw new LabError(
    `There is no drill, fault or file named "${name}".`,
    `${suggestion(name, names)}\`hooklab drill list\` shows the drills, and \`hooklab fault list\` the faults.`,
  );
}

/** With waits no longer than it takes to show them: 1 s is the shortest timeout that Kubernetes allows. */
export function plainDrill({ name, summary }: Fault): Scenario {
  return {
    name,
    description: summary,
    fault: { name, delayMs: name === "latency" ? 250 : undefined },
    timeoutSeconds: name === "hang" || name === "stalled-handshake" ? 1 : undefined,
  };
}
