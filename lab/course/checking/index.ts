// The vocabulary of `exercises/*/check.ts`.
export { cheat, exercise, type Place } from "../exercise.js";
export * from "./answers.js";
export { policyFolder, replyFile, webhookFile } from "./code.js";
export { startDirectory } from "./directory.js";
export type { Examiner } from "./examiner.js";
export * from "./memory-limit.js";
export * from "./objects.js";
export { deletion, describeTrial, hasCrashed, isAdmitted, update } from "./requests.js";
export * from "./side-server.js";
