import type { Lab } from "../session/lab.js";
import { serialQueue } from "../system/serial-queue.js";
import type { DoctorReport } from "./doctor/finding.js";
import type { Place } from "./registered.js";
import type { WhyParams, WhyReport } from "./why/why.js";

export type DiagnosisMethods = {
  doctor(params: object): Promise<DoctorReport>;
  why(params: WhyParams): Promise<WhyReport[]>;
};

export function diagnosisMethods(lab: Lab): DiagnosisMethods {
  const place = { cluster: lab.cluster, namespace: lab.namespace, context: lab.context };
  const inside = methodsAt({ ...place, lab });
  return {
    doctor: inside.doctor,
    async why(params) {
      if (!(await lab.methods.listFaults()).mystery) return inside.why(params);
      // During a mystery drill, only what kubectl would show. Even that a call arrived is a clue.
      return (await methodsAt(place).why(params)).map(({ hint, ...report }) => report);
    },
  };
}

/** Each loads on first use, so that a lab starts no slower for them. */
export function methodsAt(place: Place): DiagnosisMethods {
  // Two runs at once would take each other's deletions for their own.
  const inTurn = serialQueue();
  return {
    doctor: async () => (await import("./doctor/doctor.js")).doctor(place),
    why: (params) => inTurn(async () => (await import("./why/why.js")).why(place, params)),
  };
}
