import { EVERY_KIND, FAILED_CALL, type FaultEntry, PER_CALL } from "../entry.js";

const HTTP = { layer: "http", kinds: EVERY_KIND, options: PER_CALL, outcomes: FAILED_CALL } as const;

export const HTTP_FAULTS = {
  "http-500": {
    ...HTTP,
    summary: "The server answers with HTTP status 500",
    signature: "an error on the server (…) has prevented the request from succeeding",
    cause: "An exception reaches the web framework, or the webhook uses an HTTP status to say no.",
    tell: 'The brackets hold the body of the reply, or "unknown" when it is not plain text. Status 502 reads the same.',
    fix: "Catch errors in the handler and answer 200 with `allowed: false` and a message.",
  },
  "http-404": {
    ...HTTP,
    summary: "The server answers with HTTP status 404",
    signature: "the server could not find the requested resource",
    cause: "The path in `clientConfig` is not one that the server routes.",
    tell: "It sounds like a missing Kubernetes resource, but after `failed to call webhook` it is the webhook's own 404. Post to the URL with curl.",
    fix: "Make the path in `clientConfig` equal to the server's route, trailing slash included.",
  },
  "html-body": {
    ...HTTP,
    summary: "The server answers 200 with an HTML page",
    signature: "couldn't get version/kind; json parse error: …",
    cause: "A proxy, a login page or a catch-all route answers in place of the webhook.",
    tell: "Post to the URL with curl and read the body. A review that was JSON-encoded twice gives the same text.",
    fix: "Point `clientConfig` at the webhook itself, or exempt its path in the proxy.",
  },
  "truncated-body": {
    ...HTTP,
    summary: "The connection closes halfway through the reply",
    signature: "unexpected error when reading response body. Please retry. Original error: unexpected EOF",
    cause: "The server dies while it writes, or announces a Content-Length that is too large.",
    tell: "The status and headers arrive, unlike with `reset`: curl reports how many bytes are missing.",
    fix: "Let the framework set Content-Length, and finish open requests before the process exits.",
  },
} satisfies Record<string, FaultEntry>;
