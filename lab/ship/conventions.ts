// What the server, the Dockerfile and the manifests must agree on.

export const SERVER_PORT = 8443;
export const SERVICE_PORT = 443;
export const CERT_DIRECTORY = "/etc/webhook/certs";
export const BUNDLE_FOLDER = "app";
export const BUNDLE_FILE = "server.mjs";

/** The `node` user of the official images. A number, so that the kubelet can tell that it is not root. */
export const USER_ID = 1000;

/** A Pod gets SIGTERM at the moment that it leaves its Service, and kube-proxy takes a while to follow. */
export const DRAIN_DELAY_SECONDS = 5;

/** The longest that an apiserver waits for a webhook. Past it, nobody wants the answer. */
export const LONGEST_CALL_SECONDS = 30;

export function secretNameOf(service: string): string {
  return `${service}-tls`;
}
