import { basename, dirname, resolve } from "node:path";
import { isObject } from "../../authoring/json.js";
import { stringifyExactly } from "../../authoring/large-integers.js";
import type { KubeObject } from "../../cluster/objects.js";
import type { Inventory } from "../inventory.js";
import { matches } from "../match.js";
import type { Finding, PolicySet, Stage } from "../model.js";
import type { Subject } from "../review.js";
import { type DriverResult, type Group, groupConstraints, writeDriver } from "./driver.js";
import { type OpaServer, startOpa } from "./opa-server.js";
import { type OpaOptions, type Program, toProgram } from "./workspace.js";

/** A subject as it goes to OPA, with the groups that it matched. */
export interface Job {
  json: string;
  groups: Group[];
  /** Set for a Secret, whose values a message may quote. */
  secret?: KubeObject;
}

/** A set of policies loaded into OPA. Check, admission, audit and suites all decide through it. */
export class Engine {
  private constructor(
    readonly set: PolicySet,
    readonly groups: readonly Group[],
    /** Settles once OPA has compiled the policies. Work can be prepared before that. */
    readonly server: Promise<OpaServer>,
  ) {
    // Whoever awaits it sees the failure; until then it must not count as unhandled.
    server.catch(() => undefined);
  }

  static start(set: PolicySet, stage: Stage, options: OpaOptions): Engine {
    const groups = groupConstraints(set.constraints, stage);
    return new Engine(set, groups, startOpa(programOf(set, groups), options));
  }

  /** An engine for `set` on the same OPA. Undefined when too much has changed for that. */
  async updated(set: PolicySet, stage: Stage): Promise<Engine | undefined> {
    const groups = groupConstraints(set.constraints, stage);
    // Calls under way would read a new driver's results as the old one's.
    if (writeDriver(groups).text !== writeDriver(this.groups).text) return undefined;
    return (await (await this.server).update(programOf(set, groups)))
      ? new Engine(set, groups, this.server)
      : undefined;
  }

  get inventoryKinds(): string[] {
    return this.groups.flatMap(({ inventoryKinds }) => inventoryKinds);
  }

  /** Undefined when no constraint matches. Throws when that cannot be told. */
  prepare(subject: Subject, among: readonly Group[] = this.groups): Job | undefined {
    const { review, written = review.object, file = "", namespaceObject } = subject;
    const groups = among.filter(
      ({ match }) =>
        matches(match, review.object, namespaceObject) ||
        (review.oldObject != null && matches(match, review.oldObject, namespaceObject)),
    );
    if (groups.length === 0) return undefined;
    const needs = (part: keyof Group["reads"]): boolean => groups.some(({ reads }) => reads[part]);
    const item: Record<string, unknown> = {};
    if (needs("review"))
      item.review = needs("namespaceObject")
        ? { ...review, namespaceObject: namespaceObject ?? null }
        : review;
    if (needs("object")) item.object = written;
    if (needs("file")) item.file = { name: basename(file), dir: dirname(resolve(file)) };
    return {
      json: stringifyExactly(item),
      groups,
      secret: review.object.kind === "Secret" ? review.object : undefined,
    };
  }

  /** The findings for each job. `inventory` stands in for the stored one during this call. */
  async run(
    jobs: readonly Job[],
    { inventory, signal }: { inventory?: Inventory; signal?: AbortSignal } = {},
  ): Promise<Finding[][]> {
    const indexes = new Map(this.groups.map((group) => [group, [] as number[]]));
    for (const [at, job] of jobs.entries()) for (const group of job.groups) indexes.get(group)?.push(at);
    const rest = stringifyExactly({ groups: [...indexes.values()], inventory }).slice(1);
    const body = `{"items":[${jobs.map(({ json }) => json).join(",")}],${rest}`;
    const path = `hooklab/driver/${inventory ? "with_inventory" : "results"}`;
    const results = await (await this.server).evaluate<DriverResult>(path, body, signal);

    const findings = jobs.map((): Finding[] => []);
    for (const [index, { checks }] of this.groups.entries()) {
      for (const [at, values] of results[index] ?? []) {
        for (const [position, { constraint, rule, enforcement }] of checks.entries()) {
          for (const message of messagesOf(values[position]?.[0], rule)) {
            findings[at]?.push({ policy: constraint.name, enforcement, message });
          }
        }
      }
    }
    for (const [at, { secret }] of jobs.entries()) if (secret) await hideValues(secret, findings[at] ?? []);
    return findings;
  }

  /** The findings for one subject, by policy. */
  async decide(
    subject: Subject,
    options: { inventory?: Inventory; signal?: AbortSignal } = {},
  ): Promise<Finding[]> {
    const job = this.prepare(subject);
    return job ? ((await this.run([job], options))[0] ?? []).sort(byPolicy) : [];
  }

  async storeInventory(inventory: Inventory): Promise<void> {
    await (await this.server).store("inventory", inventory);
  }

  async close(): Promise<void> {
    await (await this.server.catch(() => undefined))?.stop();
  }
}

/** Throws unless OPA compiles every policy. Nothing is evaluated, so the network stays out of reach. */
export async function expectCompiles(set: PolicySet): Promise<void> {
  await (await Engine.start(set, "check", { allowNetwork: true }).server).stop();
}

export function byPolicy(a: Finding, b: Finding): number {
  return a.policy < b.policy ? -1 : Number(a.policy > b.policy);
}

async function hideValues(secret: KubeObject, findings: Finding[]): Promise<void> {
  if (findings.length === 0) return;
  const { rememberSecrets, scrub } = await import("../../calls/secrets.js");
  rememberSecrets(secret);
  for (const finding of findings) finding.message = scrub(finding.message);
}

function programOf(set: PolicySet, groups: readonly Group[]): Program {
  return toProgram([...set.modules, writeDriver(groups)], set.data);
}

/** A rule is meant to be a set of messages or of `{msg}`. Whatever else it yields still counts: none may pass unseen. */
function messagesOf(value: unknown, rule: string): string[] {
  if (value === undefined || value === false) return [];
  if (Array.isArray(value)) return value.map(messageOf);
  if (value === true) return [`the rule \`${rule}\` is true`];
  if (!isObject(value) || "msg" in value) return [messageOf(value)];
  // `deny[msg] if …` builds an object, whose keys reach us as JSON text when they are not strings.
  return Object.entries(value).flatMap(([key, entry]) => {
    // `deny.NAME contains msg` builds an object of sets, which is there even when they are empty.
    if (Array.isArray(entry) || entry === false) return messagesOf(entry, rule);
    return /^\{.*"msg":".*\}$/s.test(key) ? messageOf(JSON.parse(key)) : key;
  });
}

function messageOf(result: unknown): string {
  const message = isObject(result) ? (result.msg ?? result) : result;
  return typeof message === "string" ? message : JSON.stringify(message);
}
