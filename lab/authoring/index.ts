export { authenticating, authorizing, converting, customResource, mutating, validating } from "./define.js";
export type { HookKind, HookSpec, Operation } from "./hook-spec.js";
export type * from "./hooks.js";
export type * from "./requests.js";
export type * from "./resources.js";
export * from "./verdicts.js";
export type * from "./wire.js";
