import type { AdmissionRequest } from "hooklab";
import { allowWith } from "../starter/envelope.js";

export default function reply({ request }: { request: AdmissionRequest<"pods"> }): object {
  const patch: object[] = [];
  if (!request.object.metadata.annotations) {
    patch.push({ op: "add", path: "/metadata/annotations", value: {} });
  }
  patch.push({ op: "add", path: "/metadata/annotations/academy.local~1reviewed", value: "true" });
  return allowWith(request.uid, patch);
}
