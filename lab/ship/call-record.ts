import type { Failure } from "../authoring/answer.js";
import { fieldsOf } from "../authoring/json.js";
import { outcomeOf } from "../calls/outcome.js";
import { rememberSecrets, scrub } from "../calls/secrets.js";
import { type Subject, subjectOf } from "../calls/subject.js";
import type { Call } from "../server/backend.js";
import type { Decision } from "../session/events.js";
import { type LogEntry, timestamp, writeEntries } from "./json-log.js";
import type { Metrics } from "./metrics.js";

/** Each adds to the one before: calls that fail, every call, and the text of denials. */
export const LOG_DETAILS = ["failures", "calls", "reasons"] as const;
export type LogDetail = (typeof LOG_DETAILS)[number];

// Logging and counting each call by itself would cost a fifth of the throughput. A longer batch holds up calls.
const BATCH_MS = 2;

interface CallEntry extends LogEntry, Subject, Partial<Failure> {
  hook: string;
  kind: string;
  uid?: string;
  decision: Decision;
  ms: number;
}

/** Logs and counts calls, a batch at a time. */
export class CallRecord {
  #batch: CallEntry[] = [];

  constructor(
    private readonly metrics: Metrics,
    private readonly detail: LogDetail,
  ) {}

  /** Call it before the handler runs. Returns the time, for `end`. */
  begin({ hook, review }: Call): number {
    // Such a secret may turn up in a stray error, after its call is over.
    if (hook.kind === "authenticating" || fieldsOf(review.request?.resource).resource === "secrets")
      rememberSecrets(review);
    return performance.now();
  }

  end(call: Call, reply: object, failure: Failure | undefined, started: number): void {
    const { name: hook, kind } = call.hook;
    const outcome = outcomeOf(kind, reply, "patch" in fieldsOf(fieldsOf(reply).response));
    const decision = failure ? "failed" : outcome.decision;
    const { operation, resource, namespace, name, user, dryRun } = subjectOf(call);
    const entry: CallEntry = {
      time: timestamp(),
      level: decision === "failed" ? "error" : "info",
      event: "call",
      hook,
      kind,
      uid: call.review.request?.uid,
      operation,
      resource,
      namespace,
      name,
      user: outcome.user ?? user,
      dryRun: dryRun || undefined,
      decision,
      ms: Math.round((performance.now() - started) * 100) / 100,
    };
    const message = failure?.message ?? outcome.message;
    // A caller is told why it was denied, but never why its token was rejected.
    if (message && (this.detail === "reasons" || decision === "failed" || decision === "rejected")) {
      Object.assign(entry, withoutSecrets(call, message, failure?.stack));
    }
    if (this.#batch.push(entry) === 1) setTimeout(() => this.flush(), BATCH_MS);
  }

  flush(): void {
    const batch = this.#batch;
    this.#batch = [];
    for (const { hook, kind, decision, ms } of batch) this.metrics.countCall(hook, kind, decision, ms);
    writeEntries(this.detail === "failures" ? batch.filter(({ level }) => level === "error") : batch);
  }
}

/** Only the handler's own words can quote a secret, so most calls skip this search. */
function withoutSecrets({ review }: Call, message: string, stack: string | undefined): Failure {
  try {
    rememberSecrets(review);
    return { message: scrub(message), stack: stack && scrub(stack) };
  } catch {
    // Thrown on, this would turn a denial into an HTTP 500, which `failurePolicy: Ignore` admits.
    return { message: "The message is withheld: the review is nested too deeply to search for secrets." };
  }
}
