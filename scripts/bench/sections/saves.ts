import { cpSync } from "node:fs";
import { join } from "node:path";
import { type CycleOptions, measureCycle } from "../../../lab/cycle/cycle.js";
import { packageFile } from "../../../lab/system/package-files.js";
import { createScratchDirectory } from "../../../lab/system/scratch-directory.js";
import type { Figure } from "../figure.js";
import { writeLargeProject } from "../saves/large-project.js";
import { footprint, scaled, withSession } from "../saves/support.js";

const LARGE = "100 modules and @kubernetes/client-node";

/** `hooklab cycle --compare`, on a small and a large webhook. */
export async function measure(): Promise<Figure[]> {
  const scratch = createScratchDirectory();
  try {
    const largeFolder = join(scratch.path, "large");
    const large = { path: largeFolder, edit: writeLargeProject(largeFolder) };
    const small = { path: packageFile("build/memory-limit") };
    // Away from hooklab's package.json, it loads as CommonJS.
    const commonJs = { path: join(scratch.path, "commonjs") };
    cpSync(small.path, commonJs.path, { recursive: true });
    return [
      ...(await againstTsx("one file", { ...small, saves: scaled(21), pauseMs: 500 }, { faster: 30 })),
      ...(await againstTsx("one CommonJS file", { ...commonJs, saves: scaled(21), pauseMs: 500 })),
      ...(await againstTsx("one file", { ...small, saves: scaled(7), pauseMs: 200 })),
      ...(await againstTsx(LARGE, { ...large, saves: scaled(7), pauseMs: 2000 }, { faster: 15 })),
      {
        name: `Memory of the lab's Node processes after a save, ${LARGE}`,
        ours: await withSession(large, async (session) => {
          await session.save();
          return (await footprint(session, 2000)).mib;
        }),
        unit: "MiB",
        target: { atMost: 350 },
      },
    ];
  } finally {
    scratch.remove();
  }
}

/** Both sides get the same edits and pause, and the same client times them from the rename to the changed answer. */
async function againstTsx(code: string, options: CycleOptions, target?: Figure["target"]): Promise<Figure[]> {
  const {
    total,
    compare,
    pauseMs,
    backToBack = Number.NaN,
  } = await measureCycle({ ...options, compare: true });
  const row = (name: string, ours: number, value = Number.NaN): Figure => ({
    name: `Save to decision, ${code}, ${name}`,
    ours,
    unit: "ms",
    peer: { name: "tsx watch around Fastify", value },
  });
  const median = row(`${pauseMs} ms between saves (p50)`, total.p50, compare?.total.p50);
  if (!target) return [median];
  return [
    { ...median, target },
    row(`${pauseMs} ms between saves (slowest)`, total.max, compare?.total.max),
    { name: `Save to decision, ${code}, no pause (slowest of 3)`, ours: backToBack, unit: "ms" },
  ];
}
