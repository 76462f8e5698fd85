/** Something that makes the apiserver print an error. Texts may hold `code` in backticks. */
export interface Cause {
  /** A fault's name where `hooklab fault` can inject it. */
  name: string;
  summary: string;
  /** How it usually comes about. */
  background?: string;
  /** How to confirm it, or tell it from others with the same text. */
  tell: string;
  fix: string;
}

/** A cause that is not in the fault table. */
export interface CauseEntry extends Omit<Cause, "name"> {
  /** Any one of them shows it. `…` stands for what varies. */
  signatures: readonly string[];
  /** The cluster may well be working as meant, so no hint is volunteered. */
  isOrdinary?: true;
}
