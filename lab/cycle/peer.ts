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
  const relayPort = execPort ?? (plain || certDir ? await findFreePort() : undefined);
  const url = `${plain ? "http" : "https"}://localhost:${relayPort}`;
  const backend: BackendFactory = relayPort
    ? upstreamBackend({ url, config: subject.config })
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
  const command =
    exec === undefined ? tsxWatch(subject.module?.file ?? "", edit.file) : ["/bin/sh", "-c", exec];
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
      await delay(pauseMs);
      totals.push(await save());
      onSample?.(totals.length);
    }
    return totals;
  } finally {
    await peer?.stop();
    await lab.close();
  }
}

/** tsx may learn of an imported file too late to see its first save, so the edited one is named. */
function tsxWatch(webhook: string, edited: string): string[] {
  const tsx = createRequire(import.meta.url).resolve("tsx/cli");
  return [
    process.execPath,
    tsx,
    "watch",
    "--include",
    edited,
    packageFile("dist/lab/cycle/tsx-server.js"),
    webhook,
  ];
}
