import type { X509Certificate } from "node:crypto";
import { parseCertificates } from "../../../pki/pem.js";
import { type ApiResource, discoverResources } from "../../cluster/discovery.js";
import type { KubeObject } from "../../cluster/objects.js";
import type { Webhook } from "../../registration/configurations.js";
import { Counters } from "../counters.js";
import { checkSelector } from "../matching.js";
import type { Place } from "../registered.js";
import { findPatients, type Patient, type Ward } from "./patients.js";

/** All that is read from the cluster before any probe. */
export interface Survey extends Ward {
  place: Place;
  catalog: ApiResource[];
  /** Absent where they may not be listed. */
  namespaces?: KubeObject[];
  counters?: Counters;
  /** Every CA in sight. One of them may have signed a certificate that its own caBundle does not cover. */
  authorities: X509Certificate[];
}

export async function surveyOf(place: Place): Promise<Survey> {
  const { cluster } = place;
  const [ward, catalog, namespaces, counters] = await Promise.all([
    findPatients(place),
    discoverResources(cluster),
    cluster.request<{ items: KubeObject[] }>("GET", "/api/v1/namespaces"),
    Counters.read(cluster),
  ]);
  const bundles = new Set([
    String(cluster.connection.tls.ca ?? ""),
    place.lab?.authority.cert ?? "",
    ...ward.patients.map(bundleOf),
  ]);
  return {
    ...{ ...ward, place, catalog, counters },
    namespaces: namespaces.ok ? namespaces.body.items : undefined,
    authorities: [...bundles].flatMap(parseCertificates),
    notes: [
      ...ward.notes,
      ...(namespaces.ok ? [] : [`Namespace selectors were not checked: ${namespaces.message}`]),
      ...(counters
        ? []
        : [
            "Without the right to read /metrics, calls that fail under Ignore and admission plugins that are off go unseen.",
          ]),
    ],
  };
}

/** The text in a webhook's caBundle, which ought to be PEM. */
export function bundleOf({ clientConfig }: Patient): string {
  return Buffer.from(clientConfig.caBundle ?? "", "base64").toString();
}

/** The names of the namespaces that a webhook selects, the usual one first and the system's last. */
export function selectedNamespaces(
  { namespaceSelector }: Webhook,
  { namespaces = [], place }: Survey,
): string[] {
  const rank = (name: string): number => (name === place.namespace ? 0 : name.startsWith("kube-") ? 2 : 1);
  return namespaces
    .filter(({ metadata }) => !checkSelector(namespaceSelector, metadata?.labels ?? {}))
    .map(({ metadata }) => metadata?.name ?? "")
    .sort((a, b) => rank(a) - rank(b));
}
