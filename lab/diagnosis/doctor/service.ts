import type { V1EndpointSlice, V1Service } from "@kubernetes/client-node";
import type { Labels } from "../matching.js";
import type { Place } from "../registered.js";
import type { Symptom } from "./finding.js";
import { kubectl, type Patient } from "./patients.js";
import type { Destination } from "./wire.js";

/** Where a webhook's address leads. */
export interface Route {
  /** Absent where it cannot be dialled from here. */
  destination?: Destination;
  symptom?: Symptom;
  /** What the Service was found to be. */
  account?: string;
  /** The labels of the Service's Pods. */
  selector?: Labels;
}

export async function traceRoute(patient: Patient, place: Place): Promise<Route> {
  const { clientConfig, timeoutSeconds } = patient;
  if (!clientConfig.service) {
    const url = new URL(clientConfig.url ?? "");
    const host = url.hostname.replace(/^\[|\]$/g, "");
    return {
      destination: {
        host,
        serverName: host,
        port: Number(url.port || 443),
        path: url.pathname,
        timeoutSeconds,
      },
    };
  }
  const { name, namespace, port = 443, path = "/" } = clientConfig.service;
  const title = `The Service ${namespace}/${name}`;
  const scope = `namespaces/${encodeURIComponent(namespace)}`;
  const [service, slices] = await Promise.all([
    place.cluster.request<V1Service>("GET", `/api/v1/${scope}/services/${encodeURIComponent(name)}`),
    place.cluster.request<{ items: V1EndpointSlice[] }>(
      "GET",
      `/apis/discovery.k8s.io/v1/${scope}/endpointslices`,
      {
        query: { labelSelector: `kubernetes.io/service-name=${name}` },
      },
    ),
  ]);
  if (service.status === 404) {
    const command = kubectl(place, "get", "services", "--all-namespaces");
    return { symptom: { cause: "service-not-found", evidence: `${title} does not exist.`, command } };
  }
  if (!service.ok) return {};

  const { type, externalName = "", ports = [], selector } = service.body.spec ?? {};
  if (type === "ExternalName") {
    const destination = {
      host: externalName,
      serverName: `${name}.${namespace}.svc`,
      port,
      path,
      timeoutSeconds,
    };
    return { destination, account: `${title} is another name for ${externalName}` };
  }
  if (!ports.some((known) => known.port === port)) {
    const evidence = `${title} has the ports ${ports.map((known) => known.port).join(", ")}, and clientConfig names ${port}.`;
    return { selector, symptom: { cause: "service-port-missing", evidence } };
  }
  if (!slices.ok) return { selector, account: `${title} has port ${port}; its endpoints may not be read` };
  const endpoints = slices.body.items.flatMap((slice) => slice.endpoints ?? []);
  const ready = endpoints.filter(({ conditions }) => conditions?.ready !== false).length;
  const account = `${title} has ${ready} ready endpoints of ${endpoints.length}`;
  if (ready > 0) return { selector, account };
  const labels = Object.entries(selector ?? {}).map((pair) => pair.join("="));
  const command = kubectl(place, "get", "pods", "-n", namespace, "-l", labels.join(","));
  return { selector, symptom: { cause: "no-endpoints", evidence: `${account}.`, command } };
}
