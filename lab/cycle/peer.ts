import { createRequire } from "node:module";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { ConfigFiles } from "../external/config-files.js";
import { upstreamBackend } from "../external/upstream-backend.js";
import { findTsconfig } from "../runner/entries.js";
import type { BackendFactory } from "../server/backend.js";
import { openLab } from "../session/open-lab.js";
import { LabError } from "../system/errors.js";
import { findFreePort } from "../system/free-port.js";
import { type OwnedProcess, spawnOwned } from "../system/owned-process.js";
import { packageFile } from "../system/package-files.js";
import { saveMark } from "./edit.js";
import type { SaveSession, SessionOptions } from "./session.js";
import { awaitDecision } from "./timing.js";

const MOST_MISSES = 5;
const PAUSE_PER_MISS_MS = 500;

export interface PeerOptions extends Pick<SessionOptions, "exec" | "execPort" | "certDir" | "plain"> {
  saves: number;
  pauseMs: number;
  onSample?(done: number): void;
}

/**
 * Makes the session's edits under `tsx watch`, or restarts its command at each save. A new apiserver calls
 * the peer itself. Stop the session's `dev` first. Returns the milliseconds of each save.
 */
export async function measurePeer(
  session: SaveSession,
  { saves, pauseMs, exec, execPort, certDir, plain, onSample }: PeerOptions,
): Promise<number[]> {
  const { subject, edit, probe } = session;
  // The apiserver cannot call plain HTTP, or trust a program's own certificate. There the lab relays, and holds nothing.
  const relayPort = execPort ?? (plain || certDir ? await findFreePort({ reserve: false }) : undefined);
  const url = `${plain ? "http" : "https"}://localhost:${relayPort}`;
  const backend: BackendFactory = relayPort
    ? upstreamBackend({ ...subject.config, url })
    : async () => ({
        hooks: session.dev.ready.hooks,
        setup: exec === undefined ? [] : (await ConfigFiles.open(subject.config, () => {})).config.crds,
        call: async () => ({ status: 404, body: "" }),
        close: async () => {},
      });
  const lab = await openLab({
    directory: subject.cwd,
    backends: [async (context) => ({ ...(await backend(context)), folders: subject.folders })],
    port: 0,
  });
  if (!relayPort) lab.listener.close();
  const env = {
    ...process.env,
    PORT: String(relayPort ?? lab.listener.port),
    TLS_CERT_FILE: join(lab.stateDirectory, "pki/tls.crt"),
    TLS_KEY_FILE: join(lab.stateDirectory, "pki/tls.key"),
    KUBECONFIG: lab.kubeconfig,
    TSX_TSCONFIG_PATH: subject.module && findTsconfig([subject.module.file]),
  };
  const command = exec === undefined ? tsxWatch(subject.module?.file ?? "") : ["/bin/sh", "-c", exec];
  const start = ([program = "", ...args] = command): OwnedProcess =>
    spawnOwned(program, args, { cwd: subject.cwd, env, stdio: "ignore" });

  let peer: OwnedProcess | undefined;
  const save = async (restarts: boolean, patience = new AbortController().signal): Promise<number> => {
    const saved = saveMark(edit);
    if (restarts || !peer) {
      await peer?.stop(exec === undefined ? "SIGKILL" : "SIGINT");
      peer = start();
    }
    const failed = new AbortController();
    void peer.ended.then((how) => failed.abort(new LabError(`The command to compare with ${how}.`)));
    return awaitDecision(lab.cluster, probe, saved, AbortSignal.any([failed.signal, patience]));
  };
  try {
    const firstStart = await save(true);
    const totals: number[] = [];
    for (let missed = 0; totals.length < saves; ) {
      await delay(pauseMs + missed * PAUSE_PER_MISS_MS);
      // tsx watch can miss a save soon after it starts. It is started anew, and that save is not held against it.
      const patience = exec === undefined ? AbortSignal.timeout(Math.ceil(1000 + 2 * firstStart)) : undefined;
      try {
        totals.push(await save(exec !== undefined, patience));
      } catch (error) {
        if (!patience?.aborted) throw error;
        if (++missed > MOST_MISSES)
          throw new LabError("tsx watch keeps missing saves.", "Give a longer --pause.");
        await save(true);
      }
      onSample?.(totals.length);
    }
    return totals;
  } finally {
    await peer?.stop();
    await lab.close();
  }
}

function tsxWatch(webhook: string): string[] {
  const tsx = createRequire(import.meta.url).resolve("tsx/cli");
  return [process.execPath, tsx, "watch", packageFile("dist/lab/cycle/tsx-server.js"), webhook];
}
