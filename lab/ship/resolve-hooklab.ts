// A module hook, run on Node's loader thread.
import type { ResolveHook } from "node:module";
import { AUTHORING_URL } from "../runner/worker/recorder.js";

/** As under `dev`, `import "hooklab"` means this copy, whether or not one is installed beside the webhook. */
export const resolve: ResolveHook = (specifier, context, next) =>
  specifier === "hooklab"
    ? { url: AUTHORING_URL, format: "module", shortCircuit: true }
    : next(specifier, context);
