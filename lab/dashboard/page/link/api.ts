import { LabError, type Problem } from "../../../system/errors.js";
import type { PageMethods } from "../../methods.js";
import { state } from "./store.js";

type Params<Name extends keyof PageMethods> =
  Parameters<PageMethods[Name]> extends [] ? object : Parameters<PageMethods[Name]>[0];
export type Result<Name extends keyof PageMethods> = Awaited<ReturnType<PageMethods[Name]>>;

export function currentToken(): string {
  return new URLSearchParams(location.search).get("token") ?? "";
}

/** Calls a method of the lab. While the link is lost nothing is sent, since anyone may hold the port. */
export async function ask<Name extends keyof PageMethods>(
  method: Name,
  params: Params<Name>,
  signal?: AbortSignal,
): Promise<Result<Name>> {
  const stopped = new LabError("The lab is not running.", "Start it again in the same folder.");
  if (state.link === "lost") throw stopped;
  const request = { method: "POST", body: JSON.stringify(params), signal };
  const response = await fetch(`api/${method}?token=${currentToken()}`, request).catch(() => {
    throw stopped;
  });
  if (!response.ok) throw new LabError(await response.text());
  const { result, error }: { result: Result<Name>; error?: Problem } = await response.json();
  if (error) throw new LabError(error.message, error.fix);
  return result;
}
