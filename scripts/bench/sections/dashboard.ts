import type { Browser, Page } from "playwright-core";
import type { SaveSession } from "../../../lab/cycle/session.js";
import { percentile } from "../../../lab/system/clock.js";
import { packageFile } from "../../../lab/system/package-files.js";
import { launchBrowser } from "../dashboard/browser.js";
import { Traffic } from "../dashboard/traffic.js";
import type { Figure } from "../figure.js";
import { scaled, withSession } from "../saves/support.js";

const SAVES_IN_TURN = 5;

// These run in the page. One gives the length of each frame while the list scrolls, the other the time
// from each keystroke in the search field to the frame that shows its result.
const SCROLL = `(async () => {
  const list = document.querySelector("[role=listbox]");
  const times = [];
  for (let last = await new Promise(requestAnimationFrame); times.length < 180; last += times.at(-1)) {
    list.scrollTop += 400;
    times.push((await new Promise(requestAnimationFrame)) - last);
  }
  list.scrollTop = 0;
  return times;
})()`;
const TYPE = `(async () => {
  const field = document.querySelector("[type=search]");
  const times = [];
  for (const query of ["denied pod-12", "tenant memory", "pod-99 allowed"]) {
    for (let length = query.length; length >= 0; length--) {
      await new Promise((resolve) => setTimeout(resolve, 50));
      const startedAt = performance.now();
      field.value = query.slice(0, length);
      field.dispatchEvent(new Event("input"));
      await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
      times.push(performance.now() - startedAt);
    }
  }
  return times;
})()`;

export async function measure(): Promise<Figure[]> {
  const browser = await launchBrowser();
  try {
    return await withSession({ path: packageFile("build/memory-limit") }, async (session) => [
      await savesWatched(session, browser),
      ...(await underLoad(session, await openTab(session, browser, "calls"))),
    ]);
  } finally {
    await browser.close();
  }
}

async function openTab({ dev }: SaveSession, browser: Browser, view: string): Promise<Page> {
  const page = await browser.newPage();
  await page.goto(`${dev.ready.dashboard}#${view}`);
  await page.getByText("Live", { exact: true }).waitFor();
  return page;
}

/** In turns on one lab. The tab shows Cycle, which draws its plot again after every save. */
async function savesWatched(session: SaveSession, browser: Browser): Promise<Figure> {
  const pause = await session.findPause();
  const open: number[] = [];
  const closed: number[] = [];
  // The first save of a turn shares the machine with a tab that opens or closes, and is left out.
  const turn = async (): Promise<number[]> =>
    (await session.measure(SAVES_IN_TURN + 1, pause)).slice(1).map(({ total }) => total);
  for (let round = 0; round < scaled(6); round++) {
    closed.push(...(await turn()));
    const page = await openTab(session, browser, "cycle");
    open.push(...(await turn()));
    await page.close();
  }
  return {
    name: "Save to decision with the dashboard open (p50)",
    ours: percentile(open, 0.5),
    unit: "ms",
    peer: { name: "no tab open", value: percentile(closed, 0.5) },
    target: { within: 1.1 },
  };
}

async function underLoad({ dev }: SaveSession, page: Page): Promise<Figure[]> {
  const traffic = new Traffic(dev.ready, "/validate-pods");
  try {
    await traffic.burst(10_000);
    const [frames, keys] = await traffic.during(200, async () => [
      await page.evaluate<number[]>(SCROLL),
      await page.evaluate<number[]>(TYPE),
    ]);
    await traffic.burst(scaled(20_000));
    await page.getByText(`tenant/pod-${traffic.sent}`).waitFor();
    const load = "10,000 calls and 200 more a second";
    return [
      {
        name: `A frame while the dashboard scrolls, ${load} (p95)`,
        ours: percentile(frames, 0.95),
        unit: "ms",
        target: { atMost: 34 },
      },
      {
        name: `Keystroke to search result, ${load} (p95)`,
        ours: percentile(keys, 0.95),
        unit: "ms",
        target: { atMost: 100 },
      },
      {
        name: `The tab's heap after ${traffic.sent.toLocaleString("en")} calls`,
        ours: await heapMib(page),
        unit: "MiB",
        // Room for the page and three full lists: the live one, a paused one, and one that Preact has yet to drop.
        target: { atMost: 12 },
      },
    ];
  } finally {
    traffic.close();
  }
}

async function heapMib(page: Page): Promise<number> {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("HeapProfiler.collectGarbage");
  return (await devtools.send("Runtime.getHeapUsage")).usedSize / 2 ** 20;
}
