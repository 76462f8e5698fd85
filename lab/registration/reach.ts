import { caBundleOf } from "../../pki/credentials.js";
import type { ClusterClient } from "../cluster/client.js";
import { LabError } from "../system/errors.js";
import { type ProbeOptions, probeThrough } from "./settle.js";

/** The lab answers a review sent here with a denial that holds `REACHED`. */
export const REACH_PATH = "/hooklab-reach";
export const REACHED = "reached the workstation";

/** Proves with a dry run that the apiserver can call `url`, or says which of DNS, route and certificate fails. */
export async function proveReach(
  cluster: ClusterClient,
  url: string,
  caBundle: string,
  options: ProbeOptions,
): Promise<void> {
  const clientConfig = { url: url + REACH_PATH, caBundle: caBundleOf({ cert: caBundle }) };
  const { message } = await probeThrough(
    cluster,
    "mutating",
    { clientConfig, timeoutSeconds: 3 },
    options,
    ({ ok }) => !ok,
  );
  if (!message.includes(REACHED)) throw unreachable(url, message);
}

export function unreachable(url: string, message: string): LabError {
  const failed = (what: string, fix: string): LabError =>
    new LabError(`The apiserver cannot call ${url}, so no hook was registered. ${what}\n${message}`, fix);
  if (!message.includes('"probe.hooklab.local"')) {
    return failed(
      "The dry run was stopped before any call.",
      "You need the right to create PodTemplates in the context's namespace.",
    );
  }
  if (/dial tcp: lookup |no such host/.test(message)) {
    return failed(
      "DNS is at fault: the control-plane node cannot resolve the name.",
      "Pass an address with --host. On k3d, `k3d cluster stop` and `start` bring host.k3d.internal back.",
    );
  }
  if (/x509:|tls:|HTTP response to HTTPS/.test(message)) {
    return failed(
      "The certificate is at fault: another server answers there, or the clocks disagree.",
      "Check that --host leads to this machine, and compare its clock with the cluster's.",
    );
  }
  return failed(
    "The route is at fault: no connection arrives.",
    "Pass --host with an address of this machine that the control plane can reach, and open the port in your firewall.",
  );
}
