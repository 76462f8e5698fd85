/** A failure that the user can act on: the message names the cause, `fix` says what to do. */
export class PkiError extends Error {
  override readonly name: string = "PkiError";

  constructor(
    message: string,
    readonly fix: string,
  ) {
    super(message);
  }
}
