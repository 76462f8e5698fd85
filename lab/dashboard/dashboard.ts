import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import type { Lab } from "../session/lab.js";
import { errorCode } from "../system/errors.js";
import type { History } from "./history.js";

/** Where one run's dashboard is, and what it shows. */
export interface Site {
  lab: Lab;
  history: History;
  origin: string;
  /** The origins that this folder's dashboard tries, this run's and any other's. */
  origins: string[];
  token: string;
  url: string;
}

// Below the ports that systems hand out by themselves, and below Kubernetes' node ports.
const FIRST_PORT = 20_000;
const PORT_RANGE = 9990;
const PORTS_TO_TRY = 4;

/** Serves the page until the lab closes. Make `history` before the lab opens, so that it hears the start. */
export async function startDashboard(lab: Lab, history: History): Promise<{ url: string }> {
  const server = createServer();
  const ports = portsFor(lab.stateDirectory);
  const origin = originAt(await listenOnFirstFree(server, ports));
  lab.onClose(() => server.close().closeAllConnections());

  const token = randomBytes(16).toString("hex");
  const url = `${origin}/?token=${token}`;
  const site: Site = { lab, history, origin, origins: ports.map(originAt), token, url };
  // Many runs never open the page, so the rest loads with the first request.
  let routes: Promise<RequestListener> | undefined;
  server.on("request", async (request, response) => {
    routes ??= import("./routes.js").then(({ routesOf }) => routesOf(site));
    (await routes)(request, response);
  });
  return { url };
}

/** A folder always gets the same few ports, so that a tab left open knows where to look after a restart. */
function portsFor(stateDirectory: string): number[] {
  const first =
    FIRST_PORT + (createHash("sha256").update(stateDirectory).digest().readUInt32BE() % PORT_RANGE);
  return Array.from({ length: PORTS_TO_TRY }, (_, index) => first + index);
}

async function listenOnFirstFree(server: Server, [port = 0, ...rest]: number[]): Promise<number> {
  try {
    await once(server.listen(port, "127.0.0.1"), "listening");
    return (server.address() as AddressInfo).port;
  } catch (error) {
    if (port === 0 || errorCode(error) !== "EADDRINUSE") throw error;
    return listenOnFirstFree(server, rest);
  }
}

function originAt(port: number): string {
  return `http://127.0.0.1:${port}`;
}
