import { type CycleOptions, measureCycle } from "../../../lab/cycle/cycle.js";
import { packageFile } from "../../../lab/system/package-files.js";
import { createScratchDirectory } from "../../../lab/system/scratch-directory.js";
import type { Figure } from "../figure.js";
import { writeLargeProject } from "../saves/large-project.js";
import { footprint, scaled, withSession } from "../saves/support.js";

/** `hooklab cycle --compare`, on a small and a large webhook. */
export async function measure(): Promise<Figure[]> {
  const scratch = createScratchDirectory();
  try {
    const large = { path: scratch.path, edit: writeLargeProject(scratch.path) };
    return [
      ...(await againstTsx("one file", 30, { path: packageFile("build/memory-limit"), saves: scaled(21) })),
      ...(await againstTsx("100 modules and @kubernetes/client-node", 15, { ...large, saves: scaled(11) })),
      {
        name: "Memory of the lab's Node processes, 100 modules and @kubernetes/client-node",
        ours: await withSession(
          large,
          async (session) => (await footprint(session, await session.findPause())).mib,
        ),
        unit: "MiB",
        target: { atMost: 350 },
      },
    ];
  } finally {
    scratch.remove();
  }
}

async function againstTsx(name: string, faster: number, options: CycleOptions): Promise<Figure[]> {
  const { total, compare, backToBack = Number.NaN } = await measureCycle({ ...options, compare: true });
  const peer = (value = Number.NaN): Figure["peer"] => ({ name: "tsx watch around Fastify", value });
  return [
    {
      name: `Save to decision, ${name} (p50)`,
      ours: total.p50,
      unit: "ms",
      peer: peer(compare?.total.p50),
      target: { faster },
    },
    { name: `Save to decision, ${name} (p95)`, ours: total.p95, unit: "ms", peer: peer(compare?.total.p95) },
    {
      name: `A save straight after another, ${name} (one sample)`,
      ours: backToBack,
      unit: "ms",
      peer: peer(compare?.total.p50),
    },
  ];
}
