// What `hooklab serve` and an exported bundle share, so that both take the same options.
import { join } from "node:path";
import { type Command, Option } from "commander";
import type { Hook } from "../../lab/authoring/hooks.js";
import { LOG_DETAILS, type LogDetail } from "../../lab/ship/call-record.js";
import { CERT_DIRECTORY, DRAIN_DELAY_SECONDS, SERVER_PORT } from "../../lab/ship/conventions.js";
import { runUntilStopped } from "../../lab/ship/lifetime.js";
import { startProductionServer } from "../../lab/ship/production-server.js";
import { parseDuration } from "../../lab/system/duration.js";
import { port } from "./options.js";

export interface ServingOptions {
  host: string;
  port: number;
  certDir: string;
  cert?: string;
  key?: string;
  drainDelay?: string;
  failOpen?: boolean;
  log: LogDetail;
}

export function withServingOptions(command: Command): Command {
  return command
    .option("--host <address>", 'the address to listen on, or "all" as a container needs', "127.0.0.1")
    .addOption(
      new Option("--port <port>", "the port; 0 takes a free one")
        .env("PORT")
        .argParser(port)
        .default(SERVER_PORT),
    )
    .option(
      "--cert-dir <folder>",
      "the folder with tls.crt and tls.key, followed as they change",
      CERT_DIRECTORY,
    )
    .addOption(new Option("--cert <file>", "the certificate, if it has another name").env("TLS_CERT_FILE"))
    .addOption(new Option("--key <file>", "its key, if it has another name").env("TLS_KEY_FILE"))
    .option(
      "--drain-delay <duration>",
      `how long to go on accepting calls after SIGTERM (default: ${DRAIN_DELAY_SECONDS}s in a Pod, else 0s)`,
    )
    .option("--fail-open", "allow, instead of deny, when an admission handler fails")
    .addOption(
      new Option("--log <detail>", "log failed calls, every call, or also the text of denials")
        .choices(LOG_DETAILS)
        .default("calls"),
    )
    .addOption(new Option("--json", "logs are always JSON").hideHelp());
}

export async function serveHooks(hooks: Hook[], options: ServingOptions): Promise<void> {
  // A full disk or a lost reader costs log lines. It must not end a webhook that the cluster depends on.
  process.stdout.removeAllListeners("error").on("error", () => {});
  const inPod = process.env.KUBERNETES_SERVICE_HOST !== undefined;
  const drainDelayMs = parseDuration(options.drainDelay ?? `${inPod ? DRAIN_DELAY_SECONDS : 0}s`);
  const server = await startProductionServer(hooks, {
    host: options.host,
    port: options.port,
    certFile: options.cert ?? join(options.certDir, "tls.crt"),
    keyFile: options.key ?? join(options.certDir, "tls.key"),
    failOpen: options.failOpen ?? false,
    log: options.log,
  });
  runUntilStopped(server, drainDelayMs);
}
