import { basename, extname } from "node:path";
import { stringifyExactly } from "../authoring/large-integers.js";
import { type Manifest, nameOf } from "../cluster/objects.js";
import { hintFor } from "../diagnosis/explain/explain.js";
import { listFiles, readManifests } from "../manifests/read.js";
import { now } from "../system/clock.js";
import { describeError } from "../system/errors.js";
import { mapInBatches } from "../trial/in-batches.js";
import { type Trial, type TrialPlace, tryObject } from "../trial/trial.js";
import type { EventStream, ExampleResult } from "./events.js";

interface Example {
  name: string;
  manifest: Manifest;
  last?: { verdict: ExampleResult["verdict"]; fingerprint: string };
}

/** The manifests in `examples/`, and what the cluster last said about each. */
export class Examples {
  #examples: Example[] = [];

  constructor(
    private readonly place: TrialPlace,
    private readonly events: EventStream,
  ) {}

  /** Reads the folders again. A file that cannot be read is reported, and the others still count. */
  async read(folders: string[]): Promise<void> {
    const examples: Example[] = [];
    for (const file of listFiles(folders)) {
      const manifests = await readManifests([file]).catch((error) => {
        this.events.emit({ event: "error", during: "lab", ...describeError(error) });
        return [];
      });
      for (const manifest of manifests) {
        const stem = basename(file, extname(file));
        const name = manifests.length > 1 ? `${stem}/${nameOf(manifest.object)}` : stem;
        const last = this.#examples.find(
          (known) => known.name === name && known.manifest.file === file,
        )?.last;
        examples.push({ name, manifest, last });
      }
    }
    this.#examples = examples;
  }

  /** Dry-runs each through the apiserver. Times count from `since`. */
  async tryAll(since: number): Promise<ExampleResult[]> {
    const failures = new Map<string, string | undefined>();
    const tryOne = async (example: Example): Promise<ExampleResult> => {
      const trial = await tryObject(this.place, example.manifest.object, { quiet: true }).catch(failedTrial);
      const ms = now() - since;
      const { verdict, message, calls = [] } = trial;
      for (const { description } of calls) {
        if (description.failure) failures.set(description.failure.message, description.failure.stack);
      }
      const fingerprint = stringifyExactly([
        verdict,
        message,
        calls.map(({ description }) => description.patch ?? null).sort(),
      ]);
      const { name, last } = example;
      example.last = { verdict, fingerprint };
      return {
        name,
        verdict,
        message,
        hint: message && hintFor(message),
        changed: fingerprint !== last?.fingerprint,
        previous: last?.verdict,
        ms,
      };
    };
    const results = await mapInBatches(this.#examples, tryOne);
    // These calls are not logged, so a crash in one has to be told here.
    for (const [message, stack] of failures)
      this.events.emit({ event: "error", during: "call", message, stack });
    return results;
  }
}

function failedTrial(error: unknown): Pick<Trial, "verdict" | "message" | "calls"> {
  const { message, fix } = describeError(error);
  return { verdict: "error", message: [message, fix].filter(Boolean).join(" ") };
}
