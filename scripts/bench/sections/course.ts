import { setTimeout as delay } from "node:timers/promises";
import { solutionOf } from "../../../lab/course/catalog.js";
import { CourseFolder } from "../../../lab/course/folder.js";
import { nextEvent, startDevProcess } from "../../../lab/cycle/dev-process.js";
import { appendingEdit, saveMark } from "../../../lab/cycle/edit.js";
import { now, percentile } from "../../../lab/system/clock.js";
import { packageFile } from "../../../lab/system/package-files.js";
import { createScratchDirectory } from "../../../lab/system/scratch-directory.js";
import type { Figure } from "../figure.js";
import { scaled, withSession } from "../saves/support.js";

const SAVES = scaled(9);
/** The first code exercise, the one with the longest check, and the one that starts programs in its check. */
const EXERCISES = {
  "03-envelope": "reply.ts",
  "08-old-object": "webhook.ts",
  "22-rego": "policy/trusted-registry/src.rego",
};

/** Times saves of a solution, whose check runs to its end, until `hooklab learn` prints the result. */
export async function measure(): Promise<Figure[]> {
  const { bare, pauseMs } = await withSession(
    { path: packageFile("build/memory-limit") },
    async (session) => {
      const pauseMs = await session.findPause();
      const samples = await session.measure(SAVES, pauseMs);
      return {
        bare: percentile(
          samples.map(({ total }) => total),
          0.5,
        ),
        pauseMs,
      };
    },
  );
  const figures: Figure[] = [];
  for (const [name, file] of Object.entries(EXERCISES)) {
    figures.push({
      name: `Save to check result, exercise ${name} (p50)`,
      ours: percentile(await timeSaves(name, file, pauseMs), 0.5),
      unit: "ms",
      peer: { name: "bare save to decision", value: bare },
      target: { within: 10 },
    });
  }
  return figures;
}

async function timeSaves(name: string, file: string, pauseMs: number): Promise<number[]> {
  const scratch = createScratchDirectory();
  const folder = new CourseFolder(scratch.path);
  folder.install();
  for (const [solved, text] of solutionOf(name)) folder.write(name, solved, text);
  const path = folder.pathOf(name, file);
  const edit = file.endsWith(".ts")
    ? appendingEdit(path)
    : { file: path, before: `${solutionOf(name).get(file)}\nmark := "`, after: '"\n' };
  const learn = await startDevProcess(["learn", name, "--json", "--port", "0"], folder.path);
  try {
    const samples: number[] = [];
    while (samples.length < SAVES) {
      await delay(pauseMs);
      const checked = nextEvent(learn.events, "course");
      const { savedAt } = saveMark(edit);
      const { result } = await Promise.race([checked, learn.ended]);
      samples.push(now() - savedAt);
      if (result?.outcome !== "passed") throw new Error(`${name} did not pass: ${JSON.stringify(result)}`);
    }
    return samples;
  } finally {
    await learn.stop().finally(scratch.remove);
  }
}
