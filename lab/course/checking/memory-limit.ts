import type { AdmissionSpec } from "../../authoring/hook-spec.js";
import { allow, deny, type Hook, validating } from "../../authoring/index.js";
import type { Denial, Examiner } from "./examiner.js";
import { bare, limited, pod } from "./objects.js";

/** The rule that runs through the course: in namespaces labelled academy=yes, containers have a memory limit. */
export const MEMORY_LIMIT = {
  name: "memlimit.academy.local",
  path: "/validate-pods",
  resources: ["pods"],
  operations: ["CREATE"],
  namespaceSelector: { matchLabels: { academy: "yes" } },
} as const satisfies Omit<AdmissionSpec, "kind">;

export const memoryLimit: Hook = validating({
  ...MEMORY_LIMIT,
  handle({ object: { spec } }) {
    const containers = [...(spec?.initContainers ?? []), ...(spec?.containers ?? [])];
    const offender = containers.find(({ resources }) => !resources?.limits?.memory);
    return offender ? deny(`container "${offender.name}" has no memory limit`) : allow();
  },
});

/** Holds any implementation of the rule against the same Pods. `denial` says what it owes the offender. */
export async function enforcesMemoryLimit(
  exam: Examiner,
  denial: (offender: string) => Denial,
): Promise<void> {
  const offender = bare();
  const owed = denial(offender.name);
  await exam.denies("a Pod with no memory limit", pod([offender]), owed);
  await exam.allows("a Pod with a memory limit", pod([limited()]));
  await exam.denies("a Pod whose second container has no limit", pod([limited(), offender]), owed);
  await exam.denies(
    "a Pod with only a CPU limit",
    pod([{ ...offender, resources: { limits: { cpu: "1" } } }]),
    owed,
  );
  const containers = [limited(), limited()];
  await exam.denies(
    "a Pod whose init container has no limit",
    pod({ initContainers: [offender], containers }),
    owed,
  );
  await exam.allows(
    "a Pod with limits on all three containers",
    pod({ initContainers: [limited()], containers }),
  );
}
