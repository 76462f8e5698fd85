import type { CauseEntry } from "./cause.js";

/** Failures of the call itself: on the way there, in TLS, or in HTTP. */
export const CALL_CAUSES = {
  unreachable: {
    signatures: [
      "i/o timeout",
      "no route to host",
      "network is unreachable",
      "request canceled while waiting for connection",
      "context deadline exceeded",
    ],
    summary: "Packets from the apiserver do not arrive",
    tell: "The webhook's log shows no connection at all. From the control plane, `nc -vz HOST PORT` hangs.",
    fix: "Open the webhook's container port to the control plane in the firewall and in NetworkPolicies.",
  },
  "service-not-found": {
    signatures: ['service "…" not found'],
    summary: "The Service in clientConfig does not exist",
    tell: "`kubectl get service NAME -n NAMESPACE` finds nothing. An uninstalled chart often leaves its configuration behind.",
    fix: "Create the Service, correct its name, or delete the configuration if the webhook is gone for good.",
  },
  "service-port-missing": {
    signatures: ["no service port … found for service"],
    summary: "The Service lacks the port that clientConfig names",
    tell: "`clientConfig.service.port` is 443 unless set, and means the Service's `port`, not its `targetPort`.",
    fix: "Make `clientConfig.service.port` one of the Service's ports.",
  },
  "no-endpoints": {
    signatures: ["no endpoints available for service"],
    summary: "No ready Pod stands behind the Service",
    tell: "`kubectl get endpointslices -n NAMESPACE` shows no ready address for it.",
    fix: "Get the webhook's Pods ready, and compare their labels with the Service's selector.",
  },
  "program-down": {
    signatures: ["The program ", "Another program ", "No reply from ", "The lab is stopping"].map(
      (words) => `an error on the server ("${words}`,
    ),
    summary: "The program behind the lab gave no reply, so the lab answered 502 in its place",
    tell: "The quoted text is the lab's own, and says what became of the `--exec` or `--upstream` program.",
    fix: "Mend what the quoted text names, then save or start the program again.",
  },
  "closed-early": {
    signatures: [
      'Post "…": EOF',
      'Post "…": unexpected EOF',
      "write: broken pipe",
      "server closed idle connection",
      "http2: server sent GOAWAY",
      "http2: client connection lost",
    ],
    summary: "The server closed the connection without replying",
    tell: "If it is occasional, look for restarts, or a keep-alive shorter than the apiserver's 90 s (Node's is 5 s). If it is constant, look for a panic.",
    fix: "Finish open requests on SIGTERM, and keep idle connections for more than 90 s.",
  },
  "stream-error": {
    signatures: ["stream error: stream ID"],
    summary: "The server aborted the HTTP/2 stream",
    tell: "Go's server does this when a handler panics. Its log has the stack trace.",
    fix: "Recover in the handler and answer with a review.",
  },
  "retried-until-timeout": {
    signatures: ["context deadline exceeded"],
    summary: "The server keeps asking the apiserver to try again",
    tell: "Its log shows one uid several times, answered with 429 or 5xx and `Retry-After`, or with a refused HTTP/2 stream.",
    fix: "Exempt the apiserver from rate limits, or add replicas.",
  },
  "tls-version": {
    signatures: [
      "tls: protocol version not supported",
      "tls: server selected unsupported protocol version",
      "remote error: tls: handshake failure",
    ],
    summary: "The server offers no TLS version or cipher that the apiserver takes",
    tell: "`openssl s_client -tls1_2 -connect HOST:PORT` fails too.",
    fix: "Allow TLS 1.2 or newer, with the default ciphers.",
  },
  "client-cert-required": {
    signatures: ["remote error: tls: certificate required", "remote error: tls: bad certificate"],
    summary: "The server demands a client certificate",
    tell: "The apiserver sends one only when its `--admission-control-config-file` names a kubeconfig for this host.",
    fix: "Stop requiring client certificates, or give the apiserver one.",
  },
  "negative-serial": {
    signatures: ["x509: negative serial number"],
    summary: "The certificate's serial number is negative, which Go 1.23 and later refuse",
    tell: "`openssl x509 -noout -serial` shows a minus sign.",
    fix: "Issue it again with a serial whose first byte is below 0x80.",
  },
  "malformed-certificate": {
    signatures: ["x509: malformed", "invalid PrintableString"],
    summary: "Go cannot parse the serving certificate",
    tell: "OpenSSL is more lenient. Look for a padded serial number, or a name with `_` or `*` typed as PrintableString.",
    fix: "Issue it again with UTF8String names and a minimally encoded serial.",
  },
  "http-400": {
    signatures: ["the server rejected our request for an unknown reason"],
    summary: "The server answers with HTTP status 400",
    tell: "Its log says what it could not parse. A server that expects another review version does this.",
    fix: "List only versions that it reads in `admissionReviewVersions`, and refuse objects with 200 and `allowed: false`.",
  },
  "http-401": {
    signatures: ["failed…: the server has asked for the client to provide credentials"],
    summary: "The server answers with HTTP status 401",
    tell: "A login check or a proxy stands before the path, or a token webhook refuses tokens with 401.",
    fix: "Exempt the path from authentication. Refuse a token with 200 and `authenticated: false`.",
  },
  "http-405": {
    signatures: ["the server does not allow this method on the requested resource"],
    summary: "The server answers with HTTP status 405",
    tell: "The route takes only GET, or a 301 or 302 redirect turned the POST into a GET.",
    fix: "Route POST, and register the final URL, trailing slash included.",
  },
  "http-413": {
    signatures: ["the server responded with the status code 413"],
    summary: "The review is larger than the server takes",
    tell: "Only large objects fail, and updates first, as they carry two.",
    fix: "Raise the body limit of the server and any proxy to 7 MiB.",
  },
  "http-503": {
    signatures: ["the server is currently unable to handle the request"],
    summary: "The server answers with HTTP status 503",
    tell: "It is starting or shutting down, or a proxy has no healthy backend.",
    fix: "Report readiness only when reviews can be answered, and run two replicas.",
  },
  "redirect-loop": {
    signatures: ["stopped after 10 redirects"],
    summary: "The server redirects without end",
    tell: "`curl -i` shows a `Location` that leads back to the same path.",
    fix: "Register the final URL, and exempt it from rewrite rules.",
  },
  "bad-content-type": {
    signatures: ["mime: "],
    summary: "The reply's Content-Type header cannot be parsed",
    tell: "`curl -i` shows the header. A wrong or missing type is tolerated, a malformed one is not.",
    fix: "Send `Content-Type: application/json`.",
  },
} satisfies Record<string, CauseEntry>;
