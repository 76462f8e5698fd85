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

/** What a user is shown of anything thrown. It never holds a stack trace. */
export function describeError(error: unknown): Problem {
  if (!(error instanceof Error)) return { message: String(error) };
  return {
    message: error.message,
    fix: "fix" in error && typeof error.fix === "string" ? error.fix : undefined,
  };
}

/** The `code` of a system error, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}
