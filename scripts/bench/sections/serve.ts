import { join } from "node:path";
import { bundleHooks } from "../../../lab/ship/bundle.js";
import { BUNDLE_FILE, BUNDLE_FOLDER } from "../../../lab/ship/conventions.js";
import { writeFiles } from "../../../lab/ship/export-folder.js";
import { percentile } from "../../../lab/system/clock.js";
import { CLI, packageFile } from "../../../lab/system/package-files.js";
import { createScratchDirectory } from "../../../lab/system/scratch-directory.js";
import { Teardown } from "../../../lab/system/teardown.js";
import { createAuthority } from "../../../pki/authority.js";
import { ensureServingCertificate } from "../../../pki/serving.js";
import type { Figure } from "../figure.js";
import { type Arena, CONNECTIONS, type Contender, type Run, startContender } from "../serve/contender.js";
import { PEPR, preparePepr } from "../serve/pepr.js";
import { podReview } from "../serve/reviews.js";

const ROUNDS: number = Number(process.env.BENCH_ROUNDS ?? 10);
const ROUND_SECONDS = 0.8;
const SIZES: Record<string, number> = { small: 0, "1 MiB": 2 ** 20 };
const WEBHOOK: string = packageFile("build/memory-limit/webhook.ts");

type Field = Record<"ours" | "bare" | "pepr", Contender>;

/** One rule over HTTPS, with half of the Pods denied. hooklab and Pepr both log and count, as by default. */
export async function measure(): Promise<Figure[]> {
  const teardown = new Teardown();
  try {
    const scratch = createScratchDirectory();
    teardown.add(scratch.remove);
    const authority = await createAuthority();
    await ensureServingCertificate(scratch.path, authority, ["127.0.0.1"]);
    const arena: Arena = { folder: scratch.path, ca: authority.cert, teardown };
    const field: Field = {
      ours: await startContender(arena, { args: [CLI, "serve", WEBHOOK] }),
      bare: await startContender(arena, { args: [packageFile("scripts/bench/serve/bare-fastify.mjs")] }),
      pepr: await startContender(arena, {
        args: [packageFile("scripts/bench/serve/pepr-module.cjs")],
        path: "/validate/bench",
        env: await preparePepr(authority, teardown),
      }),
    };
    const figures: Figure[] = [];
    for (const [size, bytes] of Object.entries(SIZES)) figures.push(...(await race(field, size, bytes)));
    return [...figures, await weighBundle(arena, figures)];
  } finally {
    await teardown.run();
  }
}

async function race(field: Field, size: string, bytes: number): Promise<Figure[]> {
  const bodies = bodiesOf(bytes);
  const runs = new Map<Contender, Run[]>();
  const amounts = new Map<Contender, number>();
  for (const contender of Object.values(field)) amounts.set(contender, await warmUp(contender, bodies));
  // In turns and in both orders, so that a slow spell, or the work that one server leaves over, falls on all alike.
  for (let round = 0; round < ROUNDS; round++) {
    for (const [contender, amount] of round % 2 === 0 ? amounts : [...amounts].reverse()) {
      runs.set(contender, [...(runs.get(contender) ?? []), await contender.load(bodies, amount)]);
    }
  }
  const summarize = async (contender: Contender): Promise<Record<"rate" | "p99" | "memory", number>> => {
    const results = runs.get(contender) ?? [];
    return {
      rate: percentile(
        results.map(({ perSecond }) => perSecond),
        0.5,
      ),
      p99: percentile(
        results.flatMap(({ latencies }) => latencies),
        0.99,
      ),
      memory: await contender.mebibytes(),
    };
  };
  const ours = await summarize(field.ours);
  const peers = [
    { name: "bare Fastify", faster: 0.9, ...(await summarize(field.bare)) },
    { name: PEPR, faster: 2, ...(await summarize(field.pepr)) },
  ];
  return peers.flatMap(({ name, faster, rate, p99, memory }): Figure[] => [
    {
      name: `serve, ${size} reviews`,
      unit: "req/s",
      ours: ours.rate,
      peer: { name, value: rate },
      target: { faster },
    },
    { name: `serve, ${size} reviews, p99`, unit: "ms", ours: ours.p99, peer: { name, value: p99 } },
    { name: `serve, ${size} reviews, memory`, unit: "MiB", ours: ours.memory, peer: { name, value: memory } },
  ]);
}

/** What a Pod runs is the bundle, which carries no TypeScript compiler. */
async function weighBundle(arena: Arena, figures: Figure[]): Promise<Figure> {
  writeFiles(arena.folder, (await bundleHooks([WEBHOOK], [])).files);
  const bundle = await startContender(arena, {
    args: ["--enable-source-maps", join(arena.folder, BUNDLE_FOLDER, BUNDLE_FILE)],
  });
  await bundle.load(bodiesOf(0), ROUNDS * (await warmUp(bundle, bodiesOf(0))));
  const peer = figures.find(({ unit, peer }) => unit === "MiB" && peer?.name === PEPR)?.peer;
  return {
    name: "exported bundle, small reviews, memory",
    unit: "MiB",
    ours: await bundle.mebibytes(),
    peer,
  };
}

/** Loads a server ever more, until its code is compiled. Returns how many calls fill one round. */
async function warmUp(contender: Contender, bodies: Buffer[]): Promise<number> {
  for (let amount = 2 * CONNECTIONS; ; amount *= 2) {
    const { perSecond } = await contender.load(bodies, amount);
    if (amount / perSecond > ROUND_SECONDS / 1.5)
      return Math.max(2 * CONNECTIONS, Math.round(perSecond * ROUND_SECONDS));
  }
}

function bodiesOf(bytes: number): Buffer[] {
  return [true, false].map((limited) => Buffer.from(podReview({ limited, bytes })));
}
