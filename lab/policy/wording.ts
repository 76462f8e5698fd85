import { colour } from "../output/terminal.js";
import type { Enforcement, Finding } from "./model.js";

/** Gatekeeper's form of a message. */
export function withPolicy({ policy, message }: Finding): string {
  return `[${policy}] ${message}`;
}

/** Such as `Deployment shop/web`. */
export function describeObject({
  kind,
  namespace,
  name,
}: {
  kind: string;
  namespace?: string;
  name: string;
}): string {
  return `${kind} ${namespace ? `${namespace}/` : ""}${name}`;
}

export const ENFORCEMENT_LABELS: Record<Enforcement, string> = {
  deny: colour.red("deny  "),
  warn: colour.yellow("warn  "),
  dryrun: colour.dim("dryrun"),
};
