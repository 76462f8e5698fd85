/** A reply that admits the object with this JSON Patch applied. */
export function allowWith(uid: string, patch: object[]): object {
  const encoded = Buffer.from(JSON.stringify(patch)).toString("base64");
  return {
    apiVersion: "admission.k8s.io/v1",
    kind: "AdmissionReview",
    response: { uid, allowed: true, patchType: "JSONPatch", patch: encoded },
  };
}
