/** A certificate and its private key, as PEM. `cert` may go on with the chain that leads to a root. */
export interface Credentials {
  cert: string;
  key: string;
}

/** The value of a webhook's `clientConfig.caBundle`. */
export function caBundleOf(authority: Pick<Credentials, "cert">): string {
  return Buffer.from(authority.cert).toString("base64");
}
