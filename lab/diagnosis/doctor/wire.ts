import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { connect, isIP, type Socket } from "node:net";
import { connect as connectSecurely, type DetailedPeerCertificate, type TLSSocket } from "node:tls";
import { describeConnectionError, isNotTls } from "../../external/endpoint.js";
import { errorCode } from "../../system/errors.js";
import type { Symptom } from "./finding.js";

/** Where to connect, and the name that the certificate must have. They differ for a Service. */
export interface Destination {
  host: string;
  port: number;
  serverName: string;
  path: string;
  timeoutSeconds: number;
}

export interface Answer {
  status: number;
  contentType: string;
  body: string;
  ms: number;
}

// A connection and a handshake take a few round trips. One that needs longer than this will not come.
const CONNECT_LIMIT_SECONDS = 4;
// Waiting a little past the timeout tells a late reply from none. Nobody wants to wait out 30 s.
const LONGEST_WAIT_SECONDS = 10;
const GRACE_SECONDS = 1;
// A reply holds at most a patch for an object of 3 MiB, in base64.
const REPLY_LIMIT_BYTES = 8 * 1024 * 1024;

/**
 * One call as the apiserver makes it, on a new connection, a step at a time so that a failure shows its
 * layer. The review is sent only if `checkChain` finds nothing wrong with the server's certificates.
 */
export async function callOnce(
  destination: Destination,
  review: object,
  checkChain: (chain: X509Certificate[]) => Symptom | undefined,
): Promise<Answer | Symptom> {
  const { host, port, serverName, timeoutSeconds } = destination;
  const seconds = Math.min(timeoutSeconds + GRACE_SECONDS, CONNECT_LIMIT_SECONDS);
  const socket = connect({ host, port, autoSelectFamily: true }).on("error", () => {});
  let isResolved = isIP(host) !== 0;
  socket.once("lookup", (error) => {
    isResolved = !error;
  });
  try {
    const refusal = await awaitEvent(socket, "connect", seconds);
    if (refusal) return connectSymptom(destination, refusal, isResolved, seconds);
    // Node's verdict on the certificates is not Go's, so they are judged by `checkChain`.
    const secure = connectSecurely({
      ...{ socket, ca: [], rejectUnauthorized: false, ALPNProtocols: ["http/1.1"] },
      servername: isIP(serverName) ? undefined : serverName,
    }).on("error", () => {});
    const failure = await awaitEvent(secure, "secureConnect", seconds);
    if (failure) return handshakeSymptom(destination, failure, seconds);
    return checkChain(chainOf(secure)) ?? (await post(secure, destination, review));
  } finally {
    socket.destroy();
  }
}

/** Gives the error, if one comes first. Silence is an `AbortError`. */
function awaitEvent(socket: Socket, event: string, seconds: number): Promise<Error | undefined> {
  return once(socket, event, { signal: AbortSignal.timeout(seconds * 1000) }).then(
    () => undefined,
    (error) => error,
  );
}

function connectSymptom(
  { host, port }: Destination,
  error: Error,
  isResolved: boolean,
  seconds: number,
): Symptom {
  const what =
    error.name === "AbortError" ? `no answer in ${seconds} s` : (errorCode(error) ?? error.message);
  if (!isResolved)
    return {
      cause: "no-such-host",
      evidence: `The name ${host} does not resolve (${what}).`,
      doubt: "place",
    };
  const cause = what === "ECONNREFUSED" ? "refuse" : what === "ECONNRESET" ? "reset" : "unreachable";
  return { cause, evidence: `A TCP connection to ${host} port ${port} fails (${what}).`, doubt: "place" };
}

function handshakeSymptom({ host, port }: Destination, error: Error, seconds: number): Symptom {
  const lead = `${host} port ${port} accepts a TCP connection, but`;
  if (error.name === "AbortError")
    return {
      cause: "stalled-handshake",
      evidence: `${lead} does not answer the TLS hello in ${seconds} s.`,
      doubt: "place",
    };
  if (isNotTls(error))
    return { cause: "plain-http", evidence: `${lead} answers the TLS hello with something that is not TLS.` };
  const code = errorCode(error) ?? error.message;
  return code.startsWith("ERR_SSL")
    ? { cause: "tls-version", evidence: `${lead} the TLS handshake fails (${code}).`, doubt: "client" }
    : { cause: "reset", evidence: `${lead} drops it during the TLS handshake (${code}).`, doubt: "place" };
}

async function post(secure: TLSSocket, destination: Destination, review: object): Promise<Answer | Symptom> {
  const { serverName, port, path, timeoutSeconds } = destination;
  const seconds = Math.min(timeoutSeconds, LONGEST_WAIT_SECONDS) + GRACE_SECONDS;
  const signal = AbortSignal.timeout(seconds * 1000);
  const startedAt = performance.now();
  const outgoing = request({
    ...{ method: "POST", host: serverName, port, signal, path: `${path}?timeout=${timeoutSeconds}s` },
    createConnection: () => secure,
    headers: {
      "content-type": "application/json",
      accept: "application/json, */*",
      "user-agent": "hooklab-doctor",
    },
  });
  const wasReset = watchForReset(secure);
  let incoming: IncomingMessage | undefined;
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    [incoming] = (await once(outgoing.on("error", () => {}).end(JSON.stringify(review)), "response")) as [
      IncomingMessage,
    ];
    for await (const chunk of incoming) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > REPLY_LIMIT_BYTES) break;
    }
    const { statusCode: status = 0, headers } = incoming;
    const body = new TextDecoder().decode(Buffer.concat(chunks));
    return {
      status,
      body,
      contentType: headers["content-type"] ?? "no Content-Type",
      ms: performance.now() - startedAt,
    };
  } catch (error) {
    const lead = "The TLS handshake completes and the review is sent, but";
    if (signal.aborted)
      return {
        cause: "hang",
        evidence: `${lead} no whole reply comes in ${seconds} s. The timeout is ${timeoutSeconds} s.`,
      };
    const code = errorCode(error) ?? "";
    if (code.startsWith("HPE_"))
      return { cause: "malformed-http", evidence: `${lead} the reply is not valid HTTP (${code}).` };
    if (incoming) {
      const announced = incoming.headers["content-length"] ?? "more";
      return {
        cause: "truncated-body",
        evidence: `The connection closes after ${size} bytes of a reply that announced ${announced}.`,
      };
    }
    const evidence = `${lead} the connection ends with no reply (${code}).`;
    const text = describeConnectionError(error);
    if (/certificate required|bad certificate/.test(text))
      return { cause: "client-cert-required", evidence, doubt: "client" };
    // Node gives an orderly close the code of a reset.
    return text === "socket hang up" && !(await wasReset())
      ? { cause: "closed-early", evidence: `${lead} the server closes the connection with no reply.` }
      : { cause: "reset", evidence };
  }
}

/** Node takes a reset that comes right behind other data for an orderly close. Only after a reset does a write fail. */
function watchForReset(secure: TLSSocket): () => Promise<boolean> | undefined {
  let result: Promise<boolean> | undefined;
  secure.prependOnceListener("end", () => {
    result = new Promise((resolve) =>
      secure.write("\r\n", (error) => resolve(["ECONNRESET", "EPIPE"].includes(errorCode(error) ?? ""))),
    );
  });
  return () => result;
}

/** The certificates that the server sent, leaf first. A root is its own issuer. */
function chainOf(secure: TLSSocket): X509Certificate[] {
  const chain = new Set<DetailedPeerCertificate>();
  for (
    let link = secure.getPeerCertificate(true);
    link?.raw && !chain.has(link);
    link = link.issuerCertificate
  )
    chain.add(link);
  return [...chain].map(({ raw }) => new X509Certificate(raw));
}
