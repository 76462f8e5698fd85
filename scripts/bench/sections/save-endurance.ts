import { packageFile } from "../../../lab/system/package-files.js";
import type { Figure } from "../figure.js";
import { footprint, saveUnderLoad, scaled, withSession } from "../saves/support.js";

const [WARM_UP, UNDER_LOAD, IN_ALL] = [scaled(20), scaled(200), scaled(500)];
const SETTLE_MS = 2000;

/** One lab through 500 saves, each made as soon as the last has landed. */
export function measure(): Promise<Figure[]> {
  return withSession({ path: packageFile("build/memory-limit") }, async (session) => {
    await session.measure(WARM_UP, 0);
    const early = await footprint(session, SETTLE_MS);
    const { calls, failed } = await saveUnderLoad(session, UNDER_LOAD);
    await session.measure(IN_ALL - WARM_UP - UNDER_LOAD, 0);
    const late = await footprint(session, SETTLE_MS);
    const name = `after ${WARM_UP}`;
    const memory = {
      name: `Memory of the lab's Node processes after ${IN_ALL} saves`,
      ours: late.mib,
      unit: "MiB",
    } as const;
    return [
      {
        name: `Failed calls, of ${calls} during ${UNDER_LOAD} saves`,
        ours: failed,
        unit: "calls",
        target: { atMost: 0 },
      },
      { ...memory, target: { atMost: 350 } },
      { ...memory, peer: { name, value: early.mib }, target: { within: 1.15 } },
      {
        name: `Processes after ${IN_ALL} saves`,
        ours: late.processes,
        unit: "processes",
        peer: { name, value: early.processes },
        target: { within: 1 },
      },
    ];
  });
}
