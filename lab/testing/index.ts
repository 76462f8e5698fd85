export type { FaultName } from "../faults/table.js";
export { callHook, type HookResult } from "./call-hook.js";
export { type Fixture, readFixture, readObject } from "./files.js";
export * from "./reviews.js";
export { type Applied, type FaultOptions, type StartOptions, startLab, type TestLab } from "./start-lab.js";
