export const MANIFESTS = `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: { name: test }
webhooks:
  - name: test.academy.local
    clientConfig: { service: { name: test, namespace: default, path: /check } }
    rules: [{ apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods] }]
`;

/** A webhook server that knows nothing of hooklab. It denies with `message`. */
export function server(
  message: string,
  { port = "process.env.PORT", certificates = "", plain = false } = {},
) {
  const file = (name: string, variable: string) =>
    `fs.readFileSync(${certificates ? `"${certificates}/${name}"` : `process.env.${variable}`})`;
  const tls = plain
    ? "{}"
    : `{ cert: ${file("tls.crt", "TLS_CERT_FILE")}, key: ${file("tls.key", "TLS_KEY_FILE")} }`;
  return `const fs = require("node:fs");
require("node:${plain ? "http" : "https"}").createServer(${tls}, async (request, response) => {
  const { uid, name } = (await require("node:stream/consumers").json(request)).request;
  if (name === "crash") { console.error("out of luck"); process.exit(9); }
  if (name === "throw") { console.error("Traceback\\nKeyError: 'spec'\\n---"); return request.socket.destroy(); }
  if (name === "raw") return response.writeHead(418, { "content-type": "text/x-odd" }).end(Buffer.of(255, 0, 32));
  const facts = { pid: process.pid, url: request.url, kubeconfig: process.env.KUBECONFIG };
  const status = { message: String(facts[name] ?? "${message}") };
  response.setHeader("content-type", "application/json");
  response.end(JSON.stringify({ apiVersion: "admission.k8s.io/v1", kind: "AdmissionReview", response: { uid, allowed: false, status } }));
}).listen(${port}, "127.0.0.1");
`;
}
