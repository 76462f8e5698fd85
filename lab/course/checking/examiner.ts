import { existsSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Pod } from "../../authoring/index.js";
import { createObject, deleteObject, PROBE_MANAGER } from "../../cluster/apply.js";
import type { ClusterResponse } from "../../cluster/client.js";
import type { KubeObject } from "../../cluster/objects.js";
import { readText } from "../../manifests/read.js";
import { formatYaml } from "../../manifests/yaml.js";
import type { Lab } from "../../session/lab.js";
import { describeError } from "../../system/errors.js";
import type { Teardown } from "../../system/teardown.js";
import type { Trial } from "../../trial/trial.js";
import type { Shortfall } from "../events.js";
import type { Place } from "../exercise.js";
import { COURSE_STATE } from "../folder.js";
import type { Claim } from "../progress.js";
import { describeTrial, hasCrashed, isAdmitted, type Request, send } from "./requests.js";

export interface Findings {
  steps: string[];
  shortfall?: Shortfall;
  claims?: Record<string, Claim>;
  /** Milliseconds, for the notebook. */
  measurements?: Record<string, number>;
}

/** Ends a check. */
export class Unmet extends Error {
  constructor(readonly shortfall: Shortfall) {
    super(shortfall.happened);
  }
}

/** Anything thrown, as the reason why a check did not pass. */
export function shortfallOf(error: unknown, expected: string): Shortfall {
  if (error instanceof Unmet) return error.shortfall;
  const { message, fix = "" } = describeError(error);
  // What `dev` reads only at its start, the course reads on every save.
  return { expected, happened: `${message}\n${fix.replace("then start again", "then save")}`.trim() };
}

export interface Denial {
  /** Words that the message must hold, and must not. */
  naming?: string[];
  sparing?: string[];
  code?: number;
}

/** The words in which checks are written. Each sends or compares one thing, and ends the check if it is amiss. */
export class Examiner implements Place {
  readonly findings: Findings = { steps: [] };
  readonly lab: Lab;
  readonly path: Place["path"];
  readonly teardown: Teardown;
  #last?: { what: string; request?: Request };

  constructor({ lab, path, teardown }: Place) {
    this.lab = lab;
    this.path = path;
    this.teardown = teardown;
  }

  /** Sends a dry run. What is found amiss from here on is about this request. */
  send(what: string, request: Request): Promise<Trial> {
    this.#last = { what, request };
    return send(this.lab, request);
  }

  /** As `send`, for something that the check does by itself. Without `what`, nothing was sent. */
  about(what?: string): void {
    this.#last = what === undefined ? undefined : { what };
  }

  async allows(what: string, request: Request): Promise<void> {
    await this.admits(what, request);
    this.note(`${what}: allowed`);
  }

  /** As `allows`, but notes nothing and gives the object as the apiserver would store it, for `sees`. */
  async admits<Stored = Pod>(what: string, request: Request): Promise<Stored> {
    const trial = await this.send(what, request);
    this.insist(isAdmitted(trial), "allowed", describeTrial(trial));
    return trial.response.body as Stored;
  }

  /** Creates the object for real, until the check ends. */
  async stores(what: string, object: KubeObject): Promise<KubeObject> {
    this.about(what);
    const { cluster } = this.lab;
    const create = (): Promise<ClusterResponse> =>
      createObject(cluster, object, { fieldManager: PROBE_MANAGER });
    const first = await create();
    // The apiserver asks for a second try while it rebuilds the storage of a changed CRD.
    const { ok, message, body } = first.status === 503 ? await create() : first;
    this.insist(ok, "stored", `refused: ${message}`);
    this.teardown.add(() => deleteObject(cluster, object));
    return body;
  }

  /** The webhook's own denial comes back, which proves the whole way to it. */
  async reaches(what: string, denied: Request): Promise<void> {
    const trial = await this.send(what, denied);
    // The webhook of an experiment is gone by the time that anyone could send this again.
    this.about(what);
    this.insist(trial.verdict === "denied", "the webhook answers", describeTrial(trial));
    this.note(`${what}: the webhook answers`);
  }

  async denies(
    what: string,
    request: Request,
    { naming = [], sparing = [], code }: Denial = {},
  ): Promise<void> {
    const trial = await this.send(what, request);
    const happened = describeTrial(trial);
    const { message = "", verdict, response } = trial;
    this.insist(verdict === "denied" && !hasCrashed(trial), "denied", happened);
    for (const word of naming) this.insist(message.includes(word), `a denial that names "${word}"`, happened);
    for (const word of sparing)
      this.insist(!message.includes(word), `a denial that does not mention "${word}"`, happened);
    this.insist(
      response.status === (code ?? response.status),
      `HTTP ${code}`,
      `HTTP ${response.status}, ${happened}`,
    );
    this.note(`${what}: denied`);
  }

  /** Admitted, and the hook was never called. */
  async skips(what: string, request: Request): Promise<void> {
    const trial = await this.send(what, request);
    const happened = `the hook was called, and it was ${describeTrial(trial)}`;
    this.insist(trial.verdict === "not-called", "the hook is never called", happened);
    this.note(`${what}: never called`);
  }

  sees(subject: string, actual: unknown, wanted: unknown): void {
    const show = (value: unknown): string => `${subject}: ${JSON.stringify(value) ?? "none"}`;
    this.insist(isDeepStrictEqual(actual, wanted), show(wanted), show(actual));
  }

  /** A file that the learner has to make. */
  read(file: string): string {
    const shown = join(basename(this.path()), file);
    this.about();
    this.insist(existsSync(this.path(file)), `the file ${shown}`, "it does not exist yet");
    return readText(this.path(file));
  }

  insist(condition: unknown, expected: string, happened: string): asserts condition {
    if (!condition) throw new Unmet({ sent: this.#last?.what, expected, happened, retry: this.#keepLast() });
  }

  /** Something that held. */
  note(step: string): void {
    this.findings.steps.push(step);
  }

  #keepLast(): string | undefined {
    const request = this.#last?.request;
    if (!request || !("kind" in request) || request.kind === "TokenReview") return undefined;
    writeFileSync(join(this.lab.stateDirectory, COURSE_STATE, "sent.yaml"), formatYaml([request]));
    return `hooklab try .hooklab/${COURSE_STATE}/sent.yaml`;
  }
}
