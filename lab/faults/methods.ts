import type { Lab } from "../session/lab.js";

export type FaultMethods = Record<never, never>;

export function faultMethods(_lab: Lab): FaultMethods {
  return {};
}
