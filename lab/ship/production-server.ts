import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { isIPv6 } from "node:net";
import type { SecureContextOptions } from "node:tls";
import type { Credentials } from "../../pki/credentials.js";
import { answerJson } from "../authoring/answer.js";
import type { Hook } from "../authoring/hooks.js";
import type { Reply } from "../server/backend.js";
import { createReviewServer } from "../server/review-server.js";
import { describeError, LabError } from "../system/errors.js";
import { CallRecord, type LogDetail } from "./call-record.js";
import { Drain } from "./drain.js";
import { log } from "./json-log.js";
import { Metrics } from "./metrics.js";
import {
  type CertificateFiles,
  followCertificate,
  type MountedCertificate,
  readCertificate,
} from "./mounted-certificate.js";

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
  const calls = new CallRecord(metrics, settings.log);
  const byPath = new Map(hooks.map((hook) => [hook.path, hook]));
  const app = createReviewServer({
    tls: tlsOptions(certificate),
    paths: [...byPath.keys()],
    findHook: (path) => byPath.get(path),
    async answer(call): Promise<Reply> {
      const started = calls.begin(call);
      const options = { failOpen: settings.failOpen, review: call.review };
      const { body, review, failure } = await answerJson(call.hook as Hook, call.body, options);
      calls.end(call, review, failure, started);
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
  app.get("/metrics", async (_request, reply) => {
    calls.flush();
    return reply.type(metrics.registry.contentType).send(await metrics.registry.metrics());
  });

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
      calls.flush();
      log(cutConnections > 0 ? "warn" : "info", "stopped", { cutConnections });
    },
  };
}

/** `setSecureContext` forgets every option that it is not given again. */
function tlsOptions({ cert, key }: Credentials): SecureContextOptions {
  return { cert, key, minVersion: "TLSv1.2" };
}
