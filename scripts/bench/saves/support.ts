import { setTimeout as delay } from "node:timers/promises";
import { send } from "../../../lab/cycle/probes.js";
import { SaveSession, type SessionOptions } from "../../../lab/cycle/session.js";
import { familyOf, totalMiB } from "../memory.js";

const CLIENTS = 4;
const CLIENT_PAUSE_MS = 10;

/** `BENCH_SCALE=0.1` makes a tenth of the saves, for a quick look. */
export function scaled(count: number): number {
  return Math.max(2, Math.round(count * Number(process.env.BENCH_SCALE ?? 1)));
}

export async function withSession<Result>(
  options: SessionOptions,
  use: (session: SaveSession) => Promise<Result>,
): Promise<Result> {
  const session = await SaveSession.open(options);
  try {
    return await use(session);
  } finally {
    await session.close();
  }
}

/** Saves without pause while several clients ask. Any answer but the hook's own marked denial is a failure. */
export async function saveUnderLoad(
  session: SaveSession,
  saves: number,
): Promise<{ calls: number; failed: number }> {
  const count = { calls: 0, failed: 0 };
  let isSaving = true;
  const client = async (): Promise<void> => {
    while (isSaving) {
      const response = await send(session.dev.cluster, session.probe).catch(() => undefined);
      count.calls += 1;
      if (!/denied the request: .*z[0-9a-f]{8}/.test(response?.message ?? "")) count.failed += 1;
      await delay(CLIENT_PAUSE_MS);
    }
  };
  const clients = Array.from({ length: CLIENTS }, client);
  await session.measure(saves, 0).finally(() => {
    isSaving = false;
  });
  await Promise.all(clients);
  return count;
}

/** All processes below `dev`, and the resident memory of those that are Node, once the spare is warm. */
export async function footprint(
  session: SaveSession,
  settleMs: number,
): Promise<{ processes: number; mib: number }> {
  await delay(settleMs);
  const family = await familyOf(session.dev.pid);
  const node = family.filter(({ command }) => command.startsWith(process.execPath));
  return { processes: family.length, mib: totalMiB(node) };
}
