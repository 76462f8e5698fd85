import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { isIPv6 } from "node:net";
import type { SecureContextOptions } from "node:tls";
import type { Credentials } from "../../pki/credentials.js";
import { answerJson } from "../authoring/answer.js";
import type { Hook } from "../authoring/hooks.js";
import { fieldsOf } from "../authoring/json.js";
import { outcomeOf } from "../calls/outcome.js";
import { rememberSecrets, scrub } from "../calls/secrets.js";
import { subjectOf } from "../calls/subject.js";
import type { Call, Reply } from "../server/backend.js";
import { createReviewServer } from "../server/review-server.js";
import { describeError, LabError } from "../system/errors.js";
import { Drain } from "./drain.js";
import { log } from "./json-log.js";
import { Metrics } from "./metrics.js";
import {
  type CertificateFiles,
  followCertificate,
  type MountedCertificate,
  readCertificate,
} from "./mounted-certificate.js";

/** Each adds to the one before: calls that fail, every call, and the text of denials. */
export const LOG_DETAILS = ["failures", "calls", "reasons"] as const;
export type LogDetail = (typeof LOG_DETAILS)[number];

export interface ServerSettings extends CertificateFiles {
  /** An address, or `all`. */
  host: string;
  port: number;
  failOpen: boolean;
  log: LogDetail;
}

export interface ProductionServer {
  /** Fails readiness, serves on for `delayMs`, then answers what it has accepted and stops. */
  drain(delayMs: number): Promise<void>;
}

const HANG_UP: Record<string, string> = { connection: "close" };

/** Serves hooks in this process, with nothing of the lab around them. */
export async function startProductionServer(
  hooks: readonly Hook[],
  settings: ServerSettings,
): Promise<ProductionServer> {
  const certificate = await readCertificate(settings);
  const metrics = new Metrics();
  const byPath = new Map(hooks.map((hook) => [hook.path, hook]));
  const app = createReviewServer({
    tls: tlsOptions(certificate),
    findHook: (path) => byPath.get(path),
    async answer(call): Promise<Reply> {
      const body = await decide(call, settings, metrics);
      return { status: 200, body, headers: drain.started ? HANG_UP : undefined };
    },
    onRefusal(path, status, message): void {
      metrics.refusals.inc({ status });
      log("warn", "refused", { path, status, message });
    },
  });
  const drain = new Drain(app.server);
  app.get("/readyz", (_request, reply) =>
    drain.started ? reply.code(503).headers(HANG_UP).send("draining") : "ok",
  );
  app.get("/metrics", async (_request, reply) =>
    reply.type(metrics.registry.contentType).send(await metrics.registry.metrics()),
  );

  await app.ready();
  const { host, port } = settings;
  // Given no host, Node takes IPv6 and IPv4 together, or whichever the machine has.
  await once(app.server.listen(port, host === "all" ? undefined : host), "listening").catch((error) => {
    throw new LabError(`Cannot listen: ${describeError(error).message}`, "Choose another --port or --host.");
  });
  const bound = app.server.address() as AddressInfo;
  const url = `https://${isIPv6(bound.address) ? `[${bound.address}]` : bound.address}:${bound.port}`;
  log("info", "ready", { url, hooks: hooks.map(({ name, kind, path }) => ({ name, kind, path })) });

  const announce = ({ notAfter, serial }: MountedCertificate): void => {
    metrics.certificateExpiry.set(notAfter.getTime() / 1000);
    const expired = notAfter.getTime() < Date.now();
    log(expired ? "error" : "info", "certificate", {
      serial,
      notAfter,
      message: expired ? "It has expired." : undefined,
    });
  };
  announce(certificate);
  const stopFollowing = followCertificate(settings, certificate, {
    onChange(next): void {
      app.server.setSecureContext(tlsOptions(next));
      announce(next);
    },
    onProblem: (message) =>
      log("error", "certificate", { message: `${message} The last good certificate stays in use.` }),
  });

  return {
    async drain(delayMs): Promise<void> {
      log("info", "draining", { delayMs });
      const cutConnections = await drain.run(delayMs);
      stopFollowing();
      log(cutConnections > 0 ? "warn" : "info", "stopped", { cutConnections });
    },
  };
}

/** `setSecureContext` forgets every option that it is not given again. */
function tlsOptions({ cert, key }: Credentials): SecureContextOptions {
  return { cert, key, minVersion: "TLSv1.2" };
}

async function decide(
  call: Call,
  { failOpen, log: detail }: ServerSettings,
  metrics: Metrics,
): Promise<string> {
  const hook = call.hook as Hook;
  const started = performance.now();
  const {
    body,
    review: reply,
    failure,
  } = await answerJson(hook, call.body, { failOpen, review: call.review });
  const ms = performance.now() - started;
  const outcome = outcomeOf(hook.kind, reply, "patch" in fieldsOf(fieldsOf(reply).response));
  const decision = failure ? "failed" : outcome.decision;
  metrics.countCall(hook.name, hook.kind, decision, ms);
  if (detail === "failures" && decision !== "failed") return body;

  const subject = subjectOf(call);
  // A caller is told why it was denied, but never why its token was rejected.
  const tellsWhy = detail === "reasons" || decision === "failed" || decision === "rejected";
  const message = tellsWhy ? (failure?.message ?? outcome.message) : undefined;
  // Only the handler's own words can quote a secret, so most calls skip the search.
  if (message) rememberSecrets(call.review);
  log(decision === "failed" ? "error" : "info", "call", {
    hook: hook.name,
    uid: call.review.request?.uid,
    operation: subject.operation,
    resource: subject.resource,
    namespace: subject.namespace,
    name: subject.name,
    user: outcome.user ?? subject.user,
    dryRun: subject.dryRun,
    decision,
    message: message && scrub(message),
    stack: failure?.stack && scrub(failure.stack),
    ms: Math.round(ms * 100) / 100,
  });
  return body;
}
