// The floor: the memory-limit rule as the least that Fastify can do, with no checks, logs or metrics.
import { readFileSync } from "node:fs";
import fastify from "fastify";

const app = fastify({
  https: { cert: readFileSync(process.env.TLS_CERT_FILE), key: readFileSync(process.env.TLS_KEY_FILE) },
  bodyLimit: 7 * 1024 * 1024,
});

app.post("/validate-pods", async ({ body: { apiVersion, kind, request } }) => {
  const { initContainers = [], containers = [] } = request.object.spec;
  const offences = [...initContainers, ...containers]
    .filter((container) => !container.resources?.limits?.memory)
    .map((container) => `container "${container.name}" has no memory limit`);
  const status = offences.length > 0 ? { code: 403, message: offences.join("; ") } : undefined;
  return { apiVersion, kind, response: { uid: request.uid, allowed: !status, status } };
});

await app.listen({ host: "127.0.0.1", port: Number(process.env.PORT) });
