import { ADMISSION, EVERY_KIND, FAILED_CALL, type FaultEntry } from "../entry.js";

const TLS = { layer: "tls", kinds: EVERY_KIND, options: [], outcomes: FAILED_CALL } as const;

const EXPIRED = "x509: certificate has expired or is not yet valid: current time … is after …";
const UNKNOWN_AUTHORITY = "x509: certificate signed by unknown authority";

export const TLS_FAULTS = {
  "expired-cert": {
    ...TLS,
    summary: "The serving certificate has expired",
    signature: EXPIRED,
    cause: "Nothing renewed the certificate, or the server still holds the old one in memory.",
    tell: "The date in the message is the `NotAfter` of the certificate that `openssl s_client` shows. With `expired-ca` that certificate is in date.",
    fix: "Issue a new certificate and have the server load it. Open connections hide an expiry until they close.",
  },
  "future-cert": {
    ...TLS,
    summary: "The serving certificate is not valid yet",
    signature: "x509: certificate has expired or is not yet valid: current time … is before …",
    cause: "The issuer's clock is ahead of the apiserver's, or local time was written as UTC.",
    tell: "The message says `is before`. An expiry says `is after`.",
    fix: "Set the clocks right, and issue certificates that start a few minutes in the past.",
  },
  "expired-ca": {
    ...TLS,
    summary: "The CA in caBundle has expired",
    signature: EXPIRED,
    cause: "The serving certificate is renewed regularly, but the CA above it never was.",
    tell: "The serving certificate is in date, unlike with `expired-cert`. Decode `caBundle` and pass it to `openssl x509 -noout -enddate`.",
    fix: "Make a new CA, add it to `caBundle`, and then serve a certificate that it signed.",
  },
  "wrong-san": {
    ...TLS,
    summary: "The serving certificate is for another host",
    signature: "x509: certificate is valid for …, not …",
    cause: "The Service, namespace or address changed, and the certificate did not.",
    tell: "The message lists the names in the certificate. For a URL with an IP address and a certificate with none, it says `doesn't contain any IP SANs`.",
    fix: "Issue a certificate whose SANs hold the URL's host, or `NAME.NAMESPACE.svc` for a Service.",
  },
  "cn-only": {
    ...TLS,
    summary: "The serving certificate names its host only in the Common Name",
    signature: "x509: certificate relies on legacy Common Name field, use SANs instead",
    cause: "It was made by a script that sets only `/CN=`, or the signing step dropped the extensions.",
    tell: "`openssl x509 -noout -text` shows no Subject Alternative Name. curl may accept the certificate all the same.",
    fix: "Issue the certificate again with the host as a subject alternative name.",
  },
  "unknown-ca": {
    ...TLS,
    summary: "The serving certificate comes from a CA that is not in caBundle",
    signature: UNKNOWN_AUTHORITY,
    cause:
      "The CA was made anew, by an upgrade for example, and `caBundle` still holds the old one or is empty.",
    tell: "`openssl s_client -showcerts` shows a chain that ends in a root other than the one in `caBundle`. With `missing-intermediate` it stops short of any root.",
    fix: "Put the CA that signed the serving certificate into `caBundle`.",
  },
  "missing-intermediate": {
    ...TLS,
    summary: "The server sends its certificate without the intermediate CA",
    signature: UNKNOWN_AUTHORITY,
    cause: "The server was given the leaf alone where it needs the whole chain.",
    tell: "`openssl s_client -showcerts` shows one certificate, whose issuer is an intermediate that is neither sent nor in `caBundle`. With `unknown-ca` the issuer is another root.",
    fix: "Append the intermediate to the server's certificate file, after the leaf.",
  },
  "client-only-eku": {
    ...TLS,
    summary: "The serving certificate is for client authentication only",
    signature: "x509: certificate specifies an incompatible key usage",
    cause: "It was issued from a client profile, or by the `kubernetes.io/kube-apiserver-client` signer.",
    tell: "`openssl x509 -noout -text` does not list server authentication under Extended Key Usage.",
    fix: "Issue the certificate again with the `server auth` usage.",
  },
  "plain-http": {
    ...TLS,
    summary: "The port speaks HTTP without TLS",
    signature: "http: server gave HTTP response to HTTPS client",
    cause:
      "The server started without its certificate, or `clientConfig` points at the metrics or health port.",
    tell: "`curl http://HOST:PORT/healthz` gets an answer.",
    fix: "Serve TLS on that port. The apiserver calls webhooks over HTTPS only.",
  },
  "garbled-ca-bundle": {
    ...TLS,
    // With such a file an apiserver would not start, and a CustomResourceDefinition refuses the value.
    kinds: ADMISSION,
    options: ["hook"],
    summary: "caBundle is base64-encoded twice",
    signature: "unable to load root certificates: unable to parse bytes as PEM block",
    cause: "A template encodes a value that was base64 already. The apiserver stores it without complaint.",
    tell: "Decoding `caBundle` once does not give `-----BEGIN CERTIFICATE-----`. No connection is attempted.",
    fix: "Set `caBundle` to the CA's PEM text, base64-encoded once.",
  },
} satisfies Record<string, FaultEntry>;
