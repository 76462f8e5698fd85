import { type AdmissionSpec, type HookSpec, isAdmissionSpec } from "../authoring/hook-spec.js";
import { timeoutSecondsOf } from "../runner/deadline.js";
import { delayFor } from "./effects/network.js";
import { type Fault, OUTCOME_TEXT, type Outcome } from "./table.js";

export interface Circumstances {
  failOpen: boolean;
  delayMs?: number;
}

const FIXED_TIMEOUT_SECONDS = 30;

/** How long the apiserver waits. For a conversion or an authentication that cannot be set. */
export function secondsWaitedFor(hook: Pick<HookSpec, "kind" | "timeoutSeconds">): number {
  const isFixed = hook.kind === "authenticating" || hook.kind === "converting";
  return isFixed ? FIXED_TIMEOUT_SECONDS : timeoutSecondsOf(hook);
}

/** The version in which the apiserver asks a webhook that offers these. */
export function reviewVersionOf(offered: readonly string[] = []): "v1" | "v1beta1" {
  return offered.find((version) => version === "v1" || version === "v1beta1") ?? "v1";
}

/** What the table says will become of requests to this hook. */
export function expectedOutcome(
  fault: Fault,
  hook: AdmissionSpec,
  { failOpen, delayMs }: Circumstances,
): Outcome {
  const { failurePolicy = "Fail" } = hook;
  if (fault.toleratedByV1beta1 && reviewVersionOf(hook.admissionReviewVersions) === "v1beta1")
    return "unaffected";
  if (fault.name === "handler-crash" && failOpen) return "unchecked";
  if (fault.name === "latency" && !isInTime(hook, delayMs)) {
    return failurePolicy === "Fail" ? "refused" : "unchecked";
  }
  return fault.outcomes[failurePolicy];
}

const OTHER_KINDS = {
  authenticating: "tokens get a bare 401, except those accepted in the last 10 s",
  authorizing: "users other than the admin get 500, unless failurePolicy NoOpinion lets a role allow them",
  converting: "reads and writes that need a conversion fail",
};

/** One line for each hook, on what to look for while the fault is active. */
export function forecast(fault: Fault, hooks: readonly HookSpec[], circumstances: Circumstances): string[] {
  if (fault.name === "lockout") return ["every write is refused, except to webhook configurations"];
  return hooks.map((hook) => {
    if (!isAdmissionSpec(hook)) {
      if (fault.name === "handler-crash") return `${hook.name}: its requests are refused`;
      const isSlow = fault.name === "latency" && isInTime(hook, circumstances.delayMs);
      return `${hook.name}: ${isSlow ? OUTCOME_TEXT.slow : OTHER_KINDS[hook.kind]}`;
    }
    const outcome = expectedOutcome(fault, hook, circumstances);
    const setting =
      outcome === "unaffected" ? "v1beta1 reviews" : `failurePolicy ${hook.failurePolicy ?? "Fail"}`;
    return `${hook.name} (${setting}): ${OUTCOME_TEXT[outcome]}`;
  });
}

/** Whether a delayed reply still comes before the apiserver gives up. */
function isInTime(hook: HookSpec, delayMs?: number): boolean {
  return delayFor(hook, delayMs) < secondsWaitedFor(hook) * 1000;
}
