import type { Problem } from "../system/errors.js";

/** In the state folder while a lab runs: a link to its socket, which lives where paths are short. */
export const SOCKET_LINK = "control";

/** A client sends one request on a line, and reads lines up to a result or an error. */
export interface ControlRequest {
  method: string;
  params: unknown;
}

export type ControlMessage = { progress: unknown } | { result?: unknown } | { error: Problem };

export interface MethodContext {
  /** Aborts when the client hangs up. */
  signal: AbortSignal;
  progress(update: unknown): void;
}

/** Parameters and results cross the socket as JSON. */
export type Method = (params: never, context: MethodContext) => unknown;
