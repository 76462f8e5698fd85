import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";

/**
 * A free loopback port, for programs that cannot be told to pick their own. A connection that has just
 * closed keeps the system from giving it to another for a while. Only a server that sets SO_REUSEADDR,
 * as Go, Node and slapd do, can take such a port, so `reserve` is off for a user's program.
 */
export async function findFreePort({ reserve = true } = {}): Promise<number> {
  const server = createServer((socket) => socket.end()).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  if (reserve) await once(connect(port, "127.0.0.1").resume(), "close");
  await once(server.close(), "close");
  return port;
}
