import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import autocannon from "autocannon";
import { ClusterClient } from "../../../lab/cluster/client.js";
import { LabError } from "../../../lab/system/errors.js";
import { findFreePort } from "../../../lab/system/free-port.js";
import { spawnOwned } from "../../../lab/system/owned-process.js";
import { poll } from "../../../lab/system/poll.js";
import type { Teardown } from "../../../lab/system/teardown.js";
import { residentMiB } from "../memory.js";
import { podReview } from "./reviews.js";

export const CONNECTIONS = 8;

export interface Run {
  perSecond: number;
  latencies: number[];
}

export interface Arena {
  /** Holds tls.crt and tls.key, and takes the logs. */
  folder: string;
  ca: string;
  teardown: Teardown;
}

/** A server that enforces the memory-limit rule. */
export interface Contender {
  /** Sends the bodies in turn, as fast as they are answered. A count leaves no work over, as a time would. */
  load(bodies: Buffer[], amount: number): Promise<Run>;
  /** Resident memory, with that of any child process. */
  mebibytes(): Promise<number>;
}

/** Starts `node ARGS`, with its log going to a file, and checks that it decides rightly. */
export async function startContender(
  { folder, ca, teardown }: Arena,
  {
    args,
    path = "/validate-pods",
    env = {},
  }: { args: string[]; path?: string; env?: Record<string, string> },
): Promise<Contender> {
  const port = await findFreePort();
  const [cert, key] = [join(folder, "tls.crt"), join(folder, "tls.key")];
  const log = openSync(join(folder, `${port}.log`), "w");
  const server = spawnOwned(process.execPath, args, {
    stdio: ["ignore", log, "inherit"],
    env: {
      HOME: folder,
      NODE_ENV: "production",
      PORT: String(port),
      TLS_CERT_FILE: cert,
      TLS_KEY_FILE: key,
      SSL_CERT_PATH: cert,
      SSL_KEY_PATH: key,
      ...env,
    },
  });
  closeSync(log);
  teardown.add(() => server.stop());
  const origin = `https://127.0.0.1:${port}`;
  await checkDecisions(new ClusterClient({ server: origin, tls: { ca }, headers: () => ({}) }), path);

  return {
    load: (bodies, amount) => load(origin + path, bodies, amount),
    mebibytes: () => residentMiB(server.child.pid),
  };
}

async function checkDecisions(client: ClusterClient, path: string): Promise<void> {
  for (const limited of [true, false]) {
    const body = JSON.parse(podReview({ limited, bytes: 0 }));
    const { response } = await poll(
      () => client.expect<{ response: { allowed: boolean } }>("POST", path, { body }).catch(() => undefined),
      { timeoutMs: 60_000, intervalMs: 100, onTimeout: () => new LabError(`Nothing answers at ${path}.`) },
    );
    if (response.allowed !== limited) throw new LabError(`The server at ${path} decides wrongly.`);
  }
  client.close();
}

function load(url: string, bodies: Buffer[], amount: number): Promise<Run> {
  const requests = bodies.map((body) => ({
    method: "POST" as const,
    headers: { "content-type": "application/json" },
    body,
  }));
  const run: Run = { perSecond: 0, latencies: [] };
  const started = performance.now();
  return new Promise((resolve, reject) => {
    autocannon({ url, requests, amount, connections: CONNECTIONS, sampleInt: 20 }, (error, result) => {
      if (error || result.errors + result.non2xx > 0)
        reject(error ?? new LabError(`Calls to ${url} failed.`));
      else resolve(run);
    }).on("response", (_client, _status, _bytes, ms) => {
      run.perSecond = (run.latencies.push(ms) * 1000) / (performance.now() - started);
    });
  });
}
