import { measureCycle } from "../../../lab/cycle/cycle.js";
import { packageFile } from "../../../lab/system/package-files.js";
import type { Figure } from "../figure.js";
import { saveUnderLoad, scaled, withSession } from "../saves/support.js";

const GO_EXAMPLE = { exec: "go run .", config: ["manifests.yaml"] };

/** Needs `go` on PATH. The peer is restarted the instant that the file is saved, which no hand could do. */
export async function measure(): Promise<Figure[]> {
  const before = process.cwd();
  process.chdir(packageFile("build/go-memory-limit"));
  try {
    const { total, compare, pauseMs } = await measureCycle({
      ...GO_EXAMPLE,
      saves: scaled(21),
      compare: true,
    });
    const saves = scaled(50);
    const { calls, failed } = await withSession(GO_EXAMPLE, (session) => saveUnderLoad(session, saves));
    return [
      {
        name: `Save to decision, Go, ${pauseMs} ms between saves (p50)`,
        ours: total.p50,
        unit: "ms",
        peer: { name: "go run, restarted at once", value: compare?.total.p50 ?? Number.NaN },
        target: { faster: 1 },
      },
      {
        name: `Failed calls, of ${calls} during ${saves} saves of Go`,
        ours: failed,
        unit: "calls",
        target: { atMost: 0 },
      },
    ];
  } finally {
    process.chdir(before);
  }
}
