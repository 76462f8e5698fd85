import { converting, deny } from "hooklab";

/** The fields of both versions: v1 has `address`, v2 has the other three. */
interface Backend {
  spec: { address?: string; host?: string; port?: number; tls?: boolean };
}

// v1 has no field for this, and a client that reads and writes v1 must not lose it.
const TLS_ANNOTATION = "academy.local/tls";

export default converting<Backend>({
  name: "backends.academy.local",
  path: "/convert",
  crd: "backends.academy.local",
  handle({ object, to }) {
    const { address = "", host, port, tls, ...shared } = object.spec;
    const { [TLS_ANNOTATION]: keptTls, ...annotations } = object.metadata.annotations ?? {};
    if (to === "v1") {
      object.spec = { ...shared, address: `${host}:${port}` };
      if (tls !== undefined) annotations[TLS_ANNOTATION] = String(tls);
    } else {
      // The last colon, because an IPv6 address has several.
      const parts = /^(.+):(\d+)$/.exec(address);
      if (!parts) return deny(`spec.address of ${object.metadata.name} is not host:port`);
      object.spec = { ...shared, host: parts[1], port: Number(parts[2]) };
      if (keptTls !== undefined) object.spec.tls = keptTls === "true";
    }
    object.metadata.annotations = Object.keys(annotations).length > 0 ? annotations : undefined;
    return object;
  },
});
