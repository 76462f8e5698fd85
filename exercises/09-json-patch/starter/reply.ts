import type { AdmissionRequest } from "hooklab";
import { allowWith } from "./envelope.js";

export default function reply({ request }: { request: AdmissionRequest<"pods"> }): object {
  const patch: object[] = [];
  // TODO: this path does not lead where it seems to, and its parent may not exist.
  patch.push({ op: "add", path: "/metadata/annotations/academy.local/reviewed", value: "true" });
  return allowWith(request.uid, patch);
}
