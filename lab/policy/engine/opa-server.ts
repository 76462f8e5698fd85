import { join } from "node:path";
import { stringifyExactly } from "../../authoring/large-integers.js";
import { LabError } from "../../system/errors.js";
import { spawnOwned } from "../../system/owned-process.js";
import { poll } from "../../system/poll.js";
import { within } from "../../system/within.js";
import { OpaClient } from "./opa-client.js";
import { moduleId, regoError, withUserPlaces } from "./opa-errors.js";
import {
  findOpa,
  type OpaOptions,
  opaEnvironment,
  PROGRAM_PATHS,
  type Program,
  refuseNetworkUse,
  writeProgram,
} from "./workspace.js";

export interface OpaServer {
  /** The value of `data.<path>` for an input, which is JSON. */
  evaluate<Result>(path: string, input: string, signal?: AbortSignal): Promise<Result>;
  store(path: string, document: unknown): Promise<void>;
  /** Changes to `next` in place, if one write can do that. A module that does not compile changes nothing. */
  update(next: Program): Promise<boolean>;
  stop(): Promise<void>;
}

/** OPA ended while it was still needed. */
export class OpaEndedError extends LabError {}

// Collecting garbage is a third of OPA's work on batches. The soft limit keeps a large inventory in bounds.
const GO_SETTINGS = { GOGC: "800", GOMEMLIMIT: "192MiB" };
const START_LIMIT_MS = 120_000;
// A dying process drops its connections a moment before its end is reported.
const END_REPORT_MS = 2000;

const prints = ({ modules }: Program): boolean => modules.some(({ text }) => /\bprint\(/.test(text));

/** Starts the real OPA on a socket in a private folder, and resolves once it has compiled the program. */
export async function startOpa(first: Program, options: OpaOptions): Promise<OpaServer> {
  let program = first;
  await refuseNetworkUse(program, options);
  const opa = await findOpa();
  const scratch = writeProgram(program);
  const socketPath = join(scratch.path, "opa.sock");
  const args = [
    ...[
      "run",
      "--server",
      `--addr=unix://${socketPath}`,
      "--skip-version-check",
      "--optimize-store-for-read-speed",
    ],
    // OPA drops `print` calls unless it logs at this level.
    ...[`--log-level=${prints(program) ? "info" : "error"}`, ...program.flags, ...PROGRAM_PATHS],
  ];
  const owned = spawnOwned(opa, args, {
    cwd: scratch.path,
    env: { ...opaEnvironment(options), ...GO_SETTINGS },
    stdio: ["ignore", "pipe", "pipe"],
  });
  let output = "";
  let ending: string | undefined;
  for (const stream of [owned.child.stdout, owned.child.stderr]) {
    stream?.setEncoding("utf8").on("data", (chunk: string) => {
      output = (output + chunk).replace(/^\{.*\}\n/gm, (line) => {
        const { line: place, msg } = JSON.parse(line) as { line?: string; msg: string };
        if (place) options.onPrint?.(`${withUserPlaces(place, program.modules)}: ${msg}`);
        return "";
      });
    });
  }
  const closed = new Promise((resolve) => owned.child.once("close", resolve)).then(async () => {
    ending = await owned.ended;
  });
  const endedError = (): LabError =>
    new OpaEndedError(
      `OPA ${ending}${output ? `: ${output.split("\n", 1)[0]}` : "."}`,
      "Run the command again. If the system killed it, free some memory first.",
    );

  const client = new OpaClient(socketPath, async (cause) => {
    if (cause.name !== "AbortError") await within<unknown>(END_REPORT_MS, closed, null);
    return ending ? endedError() : new LabError(`OPA did not answer: ${cause.message}`, undefined, { cause });
  });
  const stop = async (): Promise<void> => {
    client.close();
    const stopped = owned.stop();
    scratch.remove();
    await stopped;
  };

  try {
    await poll(
      () => {
        if (ending) throw output ? regoError(output, program.modules) : endedError();
        return client.isListening();
      },
      {
        timeoutMs: START_LIMIT_MS,
        intervalMs: 1,
        onTimeout: () => new LabError("OPA did not start in time."),
      },
    );
  } catch (error) {
    await stop();
    throw error;
  }

  return {
    // The v0 route takes the input bare, and OPA decodes that a third faster.
    evaluate: (path, input, signal) =>
      client.send({ method: "POST", path: `/v0/data/${path}`, signal }, input, program.modules),
    store: (path, document) =>
      client.send({ method: "PUT", path: `/v1/data/${path}` }, stringifyExactly(document), program.modules),
    async update(next) {
      const settings = (of: Program): string =>
        stringifyExactly([of.flags, of.data, of.modules.length, prints(of)]);
      const changed = [...next.modules.entries()].filter(
        ([at, { text }]) => text !== program.modules[at]?.text,
      );
      if (ending || changed.length > 1 || settings(next) !== settings(program)) return false;
      await refuseNetworkUse(next, options);
      for (const [index, { text }] of changed) {
        await client.send({ method: "PUT", path: `/v1/policies/${moduleId(index)}` }, text, next.modules);
      }
      program = next;
      return true;
    },
    stop,
  };
}
