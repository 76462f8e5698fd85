/** A failure that the user can act on: the message names the cause, `fix` says what to do. */
export class LabError extends Error {
  override readonly name: string = "LabError";

  constructor(
    message: string,
    readonly fix?: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export interface Problem {
  message: string;
  fix?: string;
}

const SYSTEM_FIXES: Record<string, string> = {
  ENOSPC: "Free some space on that disk, and try again.",
  EACCES: "Check the permissions, or work in a folder of your own.",
  EPERM:
    "It may be another user's, as after a run with sudo. Take it over with chown, or work in another folder.",
  EROFS: "Work in a folder that can be written.",
  EMFILE: "Raise the limit on open files with `ulimit -n`.",
};

/** What a user is shown of anything thrown. It never holds a stack trace. */
export function describeError(error: unknown): Problem {
  if (!(error instanceof Error)) return { message: String(error) };
  return {
    message: error.message,
    fix: "fix" in error && typeof error.fix === "string" ? error.fix : SYSTEM_FIXES[errorCode(error) ?? ""],
  };
}

/** Says where a failure happened, in front of its message. */
export function errorAt(place: string, error: unknown): LabError {
  const { message, fix } = describeError(error);
  return new LabError(`${place}: ${message}`, fix, { cause: error });
}

/** The `code` of a system error, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}
