import type { Command } from "commander";
import { formatEvent } from "../lab/output/event-text.js";
import { print, printJson } from "../lab/output/terminal.js";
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
  const { port, failOpen, context, host, onlyMe, json } = options;
  if (context === undefined && (host !== undefined || onlyMe)) {
    throw new LabError("--host and --only-me are for another cluster.", "Name it with --context.");
  }
  const events = new EventStream();
  events.subscribe((event) => {
    if (json) return printJson(event);
    const text = formatEvent(event);
    if (text) print(text);
  });
  const backends = (): ReturnType<typeof backendsFrom> => backendsFrom(paths, options);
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
  const running = runUntilInterrupted(lab);
  announceReady(lab, null);
  await running;
}
