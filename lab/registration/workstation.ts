import { createSocket } from "node:dgram";
import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { isIPv4 } from "node:net";
import { networkInterfaces } from "node:os";
import { execa } from "execa";
import { hostOf } from "../../pki/hosts.js";
import { LabError } from "../system/errors.js";

/** How another cluster's apiserver reaches this machine. */
export interface Workstation {
  /** In the webhook's URL and certificate. */
  host: string;
  /** The one local address to listen on. */
  address: string;
}

const LOOPBACK = "127.0.0.1";

/** Works out the host for kind, k3d, minikube and Docker Desktop from the context's name. */
export async function locateWorkstation(
  context: string,
  server: string,
  host?: string,
): Promise<Workstation> {
  if (host !== undefined) {
    const name = hostOf(host);
    const resolved = await lookup(name, { all: true }).catch(() => []);
    const own = resolved.map(({ address }) => address).find(isOwnAddress);
    return { host: name, address: own ?? (await locateWorkstation(context, server)).address };
  }
  if (context.startsWith("kind-")) {
    const gateway = await ownGateway("kind");
    return gateway
      ? { host: gateway, address: gateway }
      : { host: "host.docker.internal", address: LOOPBACK };
  }
  if (context.startsWith("k3d-"))
    return { host: "host.k3d.internal", address: (await ownGateway(context)) ?? LOOPBACK };
  if (context === "docker-desktop") return { host: "host.docker.internal", address: LOOPBACK };
  const address = await addressFacing(server);
  return { host: context === "minikube" ? "host.minikube.internal" : address, address };
}

/** A Docker network's gateway, if it is this machine. Under Docker Desktop it is a VM, which forwards to loopback. */
async function ownGateway(network: string): Promise<string | undefined> {
  const format = "{{range .IPAM.Config}}{{.Gateway}} {{end}}";
  const { stdout = "" } = await execa("docker", ["network", "inspect", "--format", format, network], {
    reject: false,
  });
  return stdout.split(/\s+/).find((gateway) => isIPv4(gateway) && isOwnAddress(gateway));
}

/** Our address on the route to the apiserver. Connecting a UDP socket sends nothing. */
async function addressFacing(server: string): Promise<string> {
  const { address, family } = await lookup(hostOf(server)).catch(() => {
    throw new LabError(
      `The apiserver's name in ${server} does not resolve.`,
      "Check the context's server, and your VPN.",
    );
  });
  const socket = createSocket(family === 6 ? "udp6" : "udp4");
  try {
    socket.connect(443, address);
    await once(socket, "connect");
    return socket.address().address;
  } finally {
    socket.close();
  }
}

function isOwnAddress(address: string): boolean {
  return Object.values(networkInterfaces()).some((entries) =>
    entries?.some((entry) => entry.address === address),
  );
}
