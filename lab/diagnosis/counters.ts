import type { Operation } from "../authoring/hook-spec.js";
import type { ClusterClient } from "../cluster/client.js";
import type { AdmissionKind } from "../registration/configurations.js";
import type { AdmissionHook } from "./registered.js";

export const PLUGIN_NAMES: Record<AdmissionKind, string> = {
  mutating: "MutatingAdmissionWebhook",
  validating: "ValidatingAdmissionWebhook",
};

const FAMILIES = {
  plugin: "controller_admission_duration_seconds_count",
  called: "webhook_request_total",
  failedOpen: "webhook_fail_open_count",
  excluded: "match_condition_exclusions_total",
};

const SAMPLE = new RegExp(
  `^apiserver_admission_(${Object.values(FAMILIES).join("|")})\\{(.*)\\} (\\S+)$`,
  "gm",
);

interface Sample {
  family: string;
  labels: string;
  value: number;
}

/** Gives what the counters have gained since it was last called, or `undefined` where they cannot be read. */
export type CounterFeed = () => Promise<Counters | undefined>;

export function followCounters(cluster: ClusterClient, first: Counters | undefined): CounterFeed {
  let latest = first;
  return async () => {
    const before = latest;
    latest = before && (await Counters.read(cluster));
    return before && latest?.since(before);
  };
}

/** The apiserver's own count of what admission has done. Reading it changes nothing. */
export class Counters {
  private constructor(private readonly samples: Sample[]) {}

  /** `undefined` for a user who may not read /metrics. */
  static async read(cluster: ClusterClient): Promise<Counters | undefined> {
    const { ok, body } = await cluster.request<string>("GET", "/metrics", {
      headers: { accept: "text/plain" },
    });
    if (!ok) return undefined;
    return new Counters(
      [...body.matchAll(SAMPLE)].map(([, family = "", labels = "", value]) => ({
        family,
        labels: `,${labels}`,
        value: Number(value),
      })),
    );
  }

  since(earlier: Counters): Counters {
    return new Counters([
      ...this.samples,
      ...earlier.samples.map((sample) => ({ ...sample, value: -sample.value })),
    ]);
  }

  /** How many requests came as far as this kind's admission plugin. */
  passes(kind: AdmissionKind, operation?: Operation): number {
    return this.#sum(FAMILIES.plugin, { name: PLUGIN_NAMES[kind], operation });
  }

  /** An apiserver writes objects of its own from the start, so a plugin that is on has seen some. */
  isPluginOff(kind: AdmissionKind): boolean {
    return this.#sum(FAMILIES.plugin, {}) > 0 && this.passes(kind) === 0;
  }

  of(
    { kind, webhook }: AdmissionHook,
    what: "called" | "failedOpen" | "excluded",
    operation?: Operation,
  ): number {
    const type = kind === "mutating" ? "admit" : what === "excluded" ? "validate" : "validating";
    return this.#sum(FAMILIES[what], { name: webhook.name, type, operation });
  }

  #sum(family: string, wanted: Record<string, string | undefined>): number {
    const pairs = Object.entries(wanted).flatMap(([key, value]) => (value ? [`,${key}="${value}"`] : []));
    return this.samples
      .filter((sample) => sample.family === family && pairs.every((pair) => sample.labels.includes(pair)))
      .reduce((sum, { value }) => sum + value, 0);
  }
}
