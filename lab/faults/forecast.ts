import { type AdmissionSpec, type HookSpec, isAdmissionSpec } from "../authoring/hook-spec.js";
import { delayFor } from "./effects/network.js";
import { type Fault, OUTCOME_TEXT, type Outcome } from "./table.js";

export interface Circumstances {
  failOpen: boolean;
  delayMs?: number;
}

/** What the table says will become of requests to this hook. */
export function expectedOutcome(
  fault: Fault,
  hook: AdmissionSpec,
  { failOpen, delayMs }: Circumstances,
): Outcome {
  const { failurePolicy = "Fail", timeoutSeconds = 10, admissionReviewVersions = ["v1"] } = hook;
  const version = admissionReviewVersions.find((offered) => offered === "v1" || offered === "v1beta1");
  if (fault.toleratedByV1beta1 && version === "v1beta1") return "unaffected";
  if (fault.name === "handler-crash" && failOpen) return "unchecked";
  if (fault.name === "latency" && delayFor(hook, delayMs) >= timeoutSeconds * 1000) {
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
      const special = { latency: OUTCOME_TEXT.slow, "handler-crash": "its requests are refused" };
      return `${hook.name}: ${special[fault.name as keyof typeof special] ?? OTHER_KINDS[hook.kind]}`;
    }
    const outcome = expectedOutcome(fault, hook, circumstances);
    const setting =
      outcome === "unaffected" ? "v1beta1 reviews" : `failurePolicy ${hook.failurePolicy ?? "Fail"}`;
    return `${hook.name} (${setting}): ${OUTCOME_TEXT[outcome]}`;
  });
}
