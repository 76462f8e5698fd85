import { checkVerdict, UnusableResult } from "./check-verdict.js";
import type { Hook } from "./hooks.js";
import { type Copies, copyJson, fieldsOf, isObject, type JsonObject } from "./json.js";
import { parseExactly, restoreLargeIntegers, stringifyExactly } from "./large-integers.js";
import { computePatch } from "./patch.js";
import {
  admissionReply,
  authenticationReply,
  authorizationReply,
  conversionReply,
  failureReview,
  type Review,
} from "./replies.js";
import { allow } from "./verdicts.js";

export { failureReview, type Review };

export interface AnswerOptions {
  /** Whether an admission handler that fails allows instead of denying. */
  failOpen?: boolean;
}

export interface Failure {
  message: string;
  stack?: string;
}

type Source = string | Buffer;

/**
 * Runs the handler and completes its reply. A handler that fails gets a reply of its own.
 * It goes from wire text to wire text, which keeps integers beyond 2^53 exact. Pass `review` if the text is already parsed.
 */
export async function answerJson(
  hook: Hook,
  source: Source,
  options: AnswerOptions & { review?: Review } = {},
): Promise<{ body: string; review: object; failure?: Failure }> {
  const review = options.review ?? JSON.parse(source.toString());
  try {
    const reply = await decide(hook, review, source);
    return { body: stringifyExactly(reply), review: reply };
  } catch (error) {
    const failure = describeFailure(error);
    const reply = failureReview(hook, review, failure.message, options);
    return { body: JSON.stringify(reply), review: reply, failure };
  }
}

async function decide(hook: Hook, review: Review, source: Source): Promise<object> {
  switch (hook.kind) {
    case "validating":
      return admissionReply(review, checkVerdict(hook.kind, await run(hook, admissionRequest(review))));
    case "mutating":
      return mutate(hook, review, source);
    case "authenticating": {
      const request = { token: "", ...fieldsOf(review.spec) };
      return authenticationReply(review, checkVerdict(hook.kind, await run(hook, request)));
    }
    case "authorizing": {
      // v1beta1 spells the list of groups in the singular.
      const { group = [], ...spec } = fieldsOf(review.spec);
      const request = { user: "", groups: group, ...spec };
      return authorizationReply(review, checkVerdict(hook.kind, await run(hook, request)));
    }
    case "converting":
      return convert(hook, parseExactly(source.toString()) as Review);
  }
}

function run(hook: Hook, request: JsonObject): unknown {
  return hook.handle(request as never);
}

function admissionRequest(review: Review): JsonObject {
  // A spread that stands alone is a fast clone, and `serve` does this for every call.
  const request: JsonObject = { ...review.request };
  request.object ??= null;
  request.oldObject ??= null;
  request.dryRun ??= false;
  return request;
}

async function mutate(hook: Hook, review: Review, source: Source): Promise<object> {
  const request = admissionRequest(review);
  const original = request.object;
  const copies: Copies = new Map();
  request.object = copyJson(original, copies);
  const verdict = checkVerdict("mutating", (await run(hook, request)) ?? allow());
  // A DELETE has no object, and the apiserver answers 500 to any patch for it.
  if (verdict.verdict === "deny" || original === null) return admissionReply(review, verdict);
  const patch = computePatch(original, request.object, copies);
  if (patch.length === 0) return admissionReply(review, verdict);
  return admissionReply(review, verdict, restoreLargeIntegers(stringifyExactly(patch), source));
}

async function convert(hook: Hook, review: Review): Promise<object> {
  const { desiredAPIVersion, objects } = fieldsOf(review.request) as {
    desiredAPIVersion: string;
    objects: { apiVersion: string }[];
  };
  const versionOf = (apiVersion: string): string => apiVersion.slice(apiVersion.indexOf("/") + 1);
  const to = versionOf(desiredAPIVersion);
  const converted: unknown[] = [];
  for (const object of objects) {
    const from = versionOf(object.apiVersion);
    const result = from === to ? object : ((await run(hook, { object, from, to })) ?? object);
    if (!isObject(result) || !("kind" in result))
      return conversionReply(review, checkVerdict("converting", result));
    converted.push({ ...result, apiVersion: desiredAPIVersion });
  }
  return conversionReply(review, converted);
}

function describeFailure(error: unknown): Failure {
  if (error instanceof UnusableResult) return { message: error.message };
  const { name = "Error", message, stack } = fieldsOf(error);
  if (typeof message !== "string") {
    return {
      message: `the handler threw ${typeof error === "object" ? "something other than an Error" : String(error)}`,
    };
  }
  return {
    message: `the handler threw ${name}: ${message}`,
    stack: typeof stack === "string" ? withoutOurFrames(stack) : undefined,
  };
}

/** Keeps the user's frames: everything from `run` down is ours, or the server's. */
function withoutOurFrames(stack: string): string {
  const lines = stack.split("\n");
  const ours = lines.findIndex((line) => /^\s+at .*[\\/]lab[\\/]authoring[\\/]answer\.[jt]s/.test(line));
  return (ours < 0 ? lines : lines.slice(0, ours))
    .filter((line) => !/^\s+at .*\bnode:internal\//.test(line))
    .join("\n");
}
