import { createRequire } from "node:module";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { ConfigFiles } from "../external/config-files.js";
import { findTsconfig } from "../runner/entries.js";
import type { Backend } from "../server/backend.js";
import { openLab } from "../session/open-lab.js";
import { LabError } from "../system/errors.js";
import { type OwnedProcess, spawnOwned } from "../system/owned-process.js";
import { packageFile } from "../system/package-files.js";
import { saveMark } from "./edit.js";
import type { SaveSession } from "./session.js";
import { awaitDecision } from "./timing.js";

// Neither peer has anything to warm up. This lets the last run's work die down.
const PAUSE_MS = 250;

export interface PeerOptions {
  saves: number;
  /** The user's command. Without one, the peer is `tsx watch`. */
  exec?: string;
  onSample?(done: number): void;
}

/**
 * Makes the session's edits without hooklab in the loop. A new apiserver is pointed at a port, and the
 * peer listens there itself. Stop the session's `dev` first. Returns the milliseconds of each save.
 */
export async function measurePeer(
  session: SaveSession,
  { saves, exec, onSample }: PeerOptions,
): Promise<number[]> {
  const { subject, edit, probe } = session;
  const setup = exec === undefined ? [] : (await ConfigFiles.open(subject.config, () => {})).config.crds;
  const registered: Backend = {
    hooks: session.dev.ready.hooks,
    setup,
    folders: subject.folders,
    call: async () => ({ status: 404, body: "" }),
    close: async () => {},
  };
  const lab = await openLab({ directory: subject.cwd, backends: [async () => registered], port: 0 });
  lab.listener.close();
  const env = {
    ...process.env,
    PORT: String(lab.listener.port),
    TLS_CERT_FILE: join(lab.stateDirectory, "pki/tls.crt"),
    TLS_KEY_FILE: join(lab.stateDirectory, "pki/tls.key"),
    KUBECONFIG: lab.kubeconfig,
    TSX_TSCONFIG_PATH: subject.module && findTsconfig([subject.module.file]),
  };
  const command = exec === undefined ? tsxWatch(subject.module?.file ?? "") : ["/bin/sh", "-c", exec];
  const start = ([program = "", ...args] = command): OwnedProcess =>
    spawnOwned(program, args, { cwd: subject.cwd, env, stdio: "ignore" });

  let peer: OwnedProcess | undefined;
  const save = async (): Promise<number> => {
    const saved = saveMark(edit);
    if (!peer || exec !== undefined) {
      await peer?.stop("SIGINT");
      peer = start();
    }
    const failed = new AbortController();
    void peer.ended.then((how) => failed.abort(new LabError(`The command to compare with ${how}.`)));
    return awaitDecision(lab.cluster, probe, saved, failed.signal);
  };
  try {
    await save();
    const totals: number[] = [];
    while (totals.length < saves) {
      await delay(PAUSE_MS);
      totals.push(await save());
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
