import { isIPv4, isIPv6 } from "node:net";
import { PkiError } from "./errors.js";

const DNS_NAME = /^(\*\.)?([a-z0-9_][a-z0-9_-]{0,62}\.)*[a-z0-9_][a-z0-9_-]{0,62}$/;
const LONGEST_DNS_NAME = 253;
const KUBERNETES_LABEL = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/;

/** The name that a client checks when it calls `target`: a URL, `host:port`, a DNS name or an IP address. */
export function hostOf(target: string): string {
  const address = isIPv6(target) ? `[${target}]` : target;
  // A URL parser would drop a line break, and take `me@host` or `10.0.0.0/24` for a host.
  const isPlain = address.includes("://") ? !/\s/.test(address) : !/[\s@/?#\\]/.test(address);
  const url = address.includes("://") ? address : `https://${address}`;
  const name = isPlain && URL.canParse(url) ? new URL(url).hostname.replace(/^\[|\]$|\.$/g, "") : "";
  // It also reads `10.1` or `010.0.0.1` as some other address, where Go sees no address at all.
  if (isIPv4(name) ? target.split(/[/:@]/).includes(name) : isIPv6(name) || isDnsName(name)) return name;
  throw new PkiError(
    `${JSON.stringify(target)} is not a host name, an IP address or a URL.`,
    "Give what the apiserver will call, such as hook.example.com, 10.0.0.5 or https://[::1]:8443/validate.",
  );
}

/** Each target's host, once, in the order given. */
export function hostsOf(targets: readonly string[]): string[] {
  return [...new Set(targets.map(hostOf))];
}

/** The names of a Service. The apiserver checks the first, whatever address it dials. */
export function serviceHosts(name: string, namespace: string): string[] {
  for (const label of [name, namespace]) {
    if (KUBERNETES_LABEL.test(label)) continue;
    throw new PkiError(
      `${JSON.stringify(label)} cannot name a Service or a namespace.`,
      "Use up to 63 lower-case letters, digits and hyphens.",
    );
  }
  return [`${name}.${namespace}.svc`, `${name}.${namespace}.svc.cluster.local`];
}

/** The 4 or 16 bytes of an address that came from `hostOf`. */
export function addressBytes(address: string): Buffer {
  if (isIPv4(address)) return Buffer.from(address.split(".").map(Number));
  const [head = "", tail = ""] = address
    .split("::")
    .map((half) => half.replace(/([^:]+):?/g, (_, group: string) => group.padStart(4, "0")));
  return Buffer.from(head.padEnd(32 - tail.length, "0") + tail, "hex");
}

function isDnsName(name: string): boolean {
  return name.length <= LONGEST_DNS_NAME && DNS_NAME.test(name);
}
