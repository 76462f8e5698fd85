import { once } from "node:events";
import { createServer } from "node:net";
import { expect, test } from "vitest";
import { findFreePort } from "../../lab/system/free-port.js";

async function listenBriefly(port: number) {
  const server = createServer().listen(port, "127.0.0.1");
  await once(server, "listening");
  const taken = server.address().port;
  await once(server.close(), "close");
  return taken;
}

test("a port that waits for its program is given to nobody who asks for a free one", async () => {
  const waiting = new Set();
  while (waiting.size < 100) waiting.add(await findFreePort());
  const given = [];
  while (given.length < 500) given.push(await listenBriefly(0));
  expect(given.filter((port) => waiting.has(port))).toEqual([]);
  const [first] = waiting;
  expect(await listenBriefly(first)).toBe(first);
});
