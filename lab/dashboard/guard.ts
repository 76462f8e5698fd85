import { timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import type { Site } from "./dashboard.js";

/** A request that is not served, with its HTTP status. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** Refuses a name that was rebound to loopback, and a request from any page but those at `allowed`. */
export function checkCaller({ headers }: IncomingMessage, { origin }: Site, allowed: string[] = []): void {
  // `localhost` is for port forwarding, as editors do it for a remote folder.
  const own = [origin, origin.replace("127.0.0.1", "localhost")];
  if (!own.includes(`http://${headers.host}`)) throw new Refusal(403, "The Host header is not this lab's.");
  if (headers.origin !== undefined && ![...own, ...allowed].includes(headers.origin)) {
    throw new Refusal(403, "The Origin header is not this lab's.");
  }
}

/** The token is never a cookie, which a browser would also send to every other port of this host. */
export function checkToken(url: URL, { token }: Site): void {
  const given = Buffer.from(url.searchParams.get("token") ?? "");
  if (given.length !== token.length || !timingSafeEqual(given, Buffer.from(token))) {
    throw new Refusal(401, "This address lacks the running lab's token. Open the one that hooklab printed.");
  }
}

export function securityHeaders({ origins }: Site): Map<string, string> {
  const policy = [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src data:",
    `connect-src 'self' ${origins.map((origin) => `${origin}/resume`).join(" ")}`,
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ];
  return new Map([
    ["content-security-policy", policy.join("; ")],
    ["cache-control", "no-store"],
    ["referrer-policy", "no-referrer"],
    ["x-content-type-options", "nosniff"],
    ["cross-origin-opener-policy", "same-origin"],
    ["cross-origin-resource-policy", "same-origin"],
  ]);
}
