import type { Pod } from "hooklab";

/** Why the Pod must be denied, if it must. */
export function findProblem({ spec }: Pod): string | undefined {
  const containers = [spec?.initContainers ?? [], spec?.containers ?? []].flat();
  const bare = containers.find((container) => !container.resources?.limits?.memory);
  return bare && `container "${bare.name}" has no memory limit`;
}
