import { relative } from "node:path";
import type { ErrorEvent } from "../session/events.js";
import { LabError } from "../system/errors.js";
import type { LoadProblem } from "./protocol.js";

export const LOAD_TIMEOUT_MS = 15_000;

export const LOAD_OVERRUN: LoadProblem = {
  message: `The code did not finish loading in ${LOAD_TIMEOUT_MS / 1000} s`,
  fix: "Look for an endless loop, or an await that never settles, outside the handler.",
};

/** For a lab that stays up. `serving` is the version that still answers, if one does. */
export function toLoadEvent(problem: LoadProblem, serving: number | undefined): ErrorEvent {
  const state = serving
    ? `The last good code (version ${serving}) is still serving.`
    : "No hook is served until a save loads.";
  return {
    event: "error",
    during: "load",
    ...problem,
    message: `${problem.message.replace(/\.$/, "")}. ${state}`,
  };
}

/** For a command that cannot go on. */
export function toLoadError({ message, fix, file = "", line, column }: LoadProblem): LabError {
  return new LabError(
    `${[relative(process.cwd(), file), line, column].filter(Boolean).join(":")}: ${message}`,
    fix,
  );
}
