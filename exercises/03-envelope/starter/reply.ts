import type { AdmissionRequest } from "hooklab";
import { findProblem } from "./rule.js";

interface Review {
  apiVersion: string;
  kind: string;
  request: AdmissionRequest<"pods">;
}

export default function reply(review: Review): object {
  const problem = findProblem(review.request.object);
  // TODO: answer with a whole AdmissionReview.
  return { allowed: problem === undefined };
}
