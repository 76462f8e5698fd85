import { EVERY_KIND, FAILED_CALL, type FaultEntry, PER_CALL } from "../entry.js";

const NETWORK = { layer: "network", kinds: EVERY_KIND, outcomes: FAILED_CALL } as const;

export const NETWORK_FAULTS = {
  latency: {
    ...NETWORK,
    options: [...PER_CALL, "delay"],
    outcomes: { Fail: "slow", Ignore: "slow" },
    summary: "The reply comes late",
    cause: "The handler waits for another service, or its container is short of CPU.",
    tell: "There is no error: time a request. A delay beyond `timeoutSeconds` looks like `hang`.",
    fix: "Take remote calls out of the handler or cache them, and narrow the rules so that fewer requests wait.",
  },
  hang: {
    ...NETWORK,
    options: PER_CALL,
    summary: "The server reads the review and never answers",
    signature: "context deadline exceeded",
    cause: "The handler is deadlocked, awaits something with no timeout, or has a path that sends no reply.",
    tell: "`openssl s_client -connect HOST:PORT` completes its handshake. With `stalled-handshake` it does not.",
    fix: "Give all that the handler awaits a deadline shorter than `timeoutSeconds`, and reply on every path.",
  },
  refuse: {
    ...NETWORK,
    options: [],
    summary: "Nothing listens on the port",
    signature: "connect: connection refused",
    cause:
      "The server is down, listens on another port, or is bound to an address that the apiserver does not use.",
    tell: "Only requests that the webhook is meant for fail. With `lockout`, every write does.",
    fix: "Start the server, and compare its address and port with `clientConfig`.",
  },
  reset: {
    ...NETWORK,
    options: PER_CALL,
    summary: "The connection is reset after the review is read",
    signature: "connection reset by peer",
    cause: "The process is killed during a call, or a proxy drops the connection.",
    tell: "The handshake succeeds and no byte of a reply arrives. The apiserver does not retry an admission call.",
    fix: "Look for restarts and out-of-memory kills, and finish open requests on SIGTERM.",
  },
  "stalled-handshake": {
    ...NETWORK,
    options: [],
    summary: "The port accepts connections but never starts TLS",
    signature: "context deadline exceeded",
    cause: "The process is frozen or its event loop is blocked, or a TCP proxy has nothing behind it.",
    tell: "`openssl s_client -connect HOST:PORT` connects and shows no certificate, unlike with `hang`. With `timeoutSeconds` of 10 or more the text can be `TLS handshake timeout`.",
    fix: "Restart the server or mend the proxy's backend, and probe liveness over HTTPS instead of TCP.",
  },
  "no-such-host": {
    ...NETWORK,
    options: ["hook"],
    summary: "The URL names a host that does not resolve",
    signature: "dial tcp: lookup …: no such host",
    cause:
      "The name is misspelt, a template left part of it empty, or it is known only to cluster DNS, which the apiserver seldom uses.",
    tell: "The message names the host. Resolve it from the apiserver's machine, not from a Pod.",
    fix: "Correct `clientConfig.url`, or use `clientConfig.service` for a webhook inside the cluster.",
  },
} satisfies Record<string, FaultEntry>;
