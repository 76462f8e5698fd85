import type { AdmissionRequest } from "hooklab";
import { findProblem } from "../starter/rule.js";

interface Review {
  apiVersion: string;
  kind: string;
  request: AdmissionRequest<"pods">;
}

export default function reply(review: Review): object {
  const problem = findProblem(review.request.object);
  return {
    apiVersion: review.apiVersion,
    kind: review.kind,
    response: {
      uid: review.request.uid,
      allowed: problem === undefined,
      status: problem === undefined ? undefined : { code: 403, message: problem },
    },
  };
}
