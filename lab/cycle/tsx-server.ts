// The usual loop, for comparison: Fastify around the webhook, started anew by `tsx watch` at each save.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import fastify from "fastify";
import { answerJson } from "../authoring/answer.js";
import { collectHooks } from "../authoring/collect.js";

const [file = ""] = process.argv.slice(2);
const { PORT, TLS_CERT_FILE = "", TLS_KEY_FILE = "" } = process.env;

const app = fastify({ https: { cert: readFileSync(TLS_CERT_FILE), key: readFileSync(TLS_KEY_FILE) } });
for (const hook of collectHooks(await import(pathToFileURL(file).href), file)) {
  app.post(hook.path, async ({ body }) => (await answerJson(hook, JSON.stringify(body))).review);
}
await app.listen({ host: "127.0.0.1", port: Number(PORT) });
