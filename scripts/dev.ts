import type { Command } from "commander";
import { startDashboard } from "../lab/dashboard/dashboard.js";
import { History } from "../lab/dashboard/history.js";
import { formatEvent } from "../lab/output/event-text.js";
import { print, printJson } from "../lab/output/terminal.js";
import { parseInterval } from "../lab/policy/audit/interval.js";
import { EventStream } from "../lab/session/events.js";
import { runUntilInterrupted } from "../lab/session/foreground.js";
import { openLab } from "../lab/session/open-lab.js";
import { announceReady } from "../lab/session/ready.js";
import { LabError } from "../lab/system/errors.js";
import { addBackendOptions, type BackendOptions, backendsFrom } from "./support/backend-options.js";
import { port, withExamples } from "./support/options.js";

interface DevOptions extends BackendOptions {
  port?: number;
  failOpen?: boolean;
  context?: string;
  host?: string;
  onlyMe?: boolean;
  dashboard: boolean;
  every?: string;
  json?: boolean;
}

export function define(command: Command): void {
  addBackendOptions(command)
    .argument("[paths...]", "webhook files, or folders with a webhook.ts (default: .)")
    .option("--port <port>", "where hooks are served; 0 takes a free port (default: 8443 if free)", port)
    .option("--fail-open", "allow, instead of deny, when an admission handler fails")
    .option("--context <name>", "use this cluster of your kubeconfig instead of starting one")
    .option("--host <host>", "with --context: the name or address under which it reaches this machine")
    .option("--only-me", "with --context: send only your own requests to the hooks")
    .option("--every <duration>", "with --policy: audit existing objects at this interval")
    .option("--no-dashboard", "do not serve the dashboard")
    .option("--json", "print one event a line")
    .action(dev);
  withExamples(
    command,
    "hooklab dev",
    "hooklab dev hooks/limits.ts hooks/labels.ts --inspect",
    'hooklab dev --exec "go run ." --config manifests.yaml',
    "hooklab dev --policy policy",
    "hooklab dev --context kind-kind --only-me",
  );
}

async function dev(paths: string[], options: DevOptions): Promise<void> {
  const { port, failOpen, context, host, onlyMe, policy, allowNetwork, every, json } = options;
  if (context === undefined && (host !== undefined || onlyMe)) {
    throw new LabError("--host and --only-me are for another cluster.", "Name it with --context.");
  }
  if (every !== undefined && policy === undefined) {
    throw new LabError("--every repeats the audit of policies.", "Name their folder with --policy.");
  }
  const everyMs = every === undefined ? undefined : parseInterval(every);
  const events = new EventStream();
  const history = options.dashboard ? new History(events) : undefined;
  events.subscribe((event) => {
    if (json) return printJson(event);
    const text = formatEvent(event);
    if (text) print(text);
  });
  const backends = await backendsFrom(paths, options);
  const lab = await openLab({
    directory: ".",
    backends,
    events,
    watch: true,
    port,
    failOpen,
    context,
    host,
    onlyMe,
  });
  await runUntilInterrupted(lab, async () => {
    announceReady(lab, history ? (await startDashboard(lab, history)).url : null);
    if (policy === undefined) return;
    const { startAudits } = await import("../lab/policy/methods.js");
    await startAudits(lab, { directory: policy, allowNetwork }, everyMs);
  });
}
