import type { ProgramName } from "../programs/programs.js";

/** The stages and their exercises, in order. Each name is a folder under `exercises/`. */
export const STAGES: Record<string, string[]> = {
  Trust: ["01-certificate", "02-admission-policy"],
  "The apiserver calls a process you are still editing": [
    "03-envelope",
    "04-register",
    "05-wrong-uid",
    "06-cycle",
    "07-workloads",
    "08-old-object",
  ],
  Mutation: ["09-json-patch", "10-volume", "11-reinvocation", "12-dry-run"],
  Outages: [
    "13-broken-san",
    "14-expired",
    "15-which-failure",
    "16-failure-policy",
    "17-lockout",
    "18-no-pods",
  ],
  "Beyond admission": ["19-token-review", "20-authorization", "21-conversion"],
  "Policy and production": ["22-rego", "23-audit", "24-ship"],
};

/** Programs that hooklab cannot install on every platform. */
export const NEEDS: Record<string, ProgramName> = {
  "18-no-pods": "kube-controller-manager",
  "19-token-review": "slapd",
};
