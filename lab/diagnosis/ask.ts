import { askLab, isLabsContext } from "../control/client.js";
import { type DiagnosisMethods, methodsAt } from "./methods.js";

/** Runs a diagnosis in the running lab, or from this process where `context` names another cluster. */
export async function diagnose<Name extends keyof DiagnosisMethods>(
  name: Name,
  params: Parameters<DiagnosisMethods[Name]>[0],
  context?: string,
): Promise<Awaited<ReturnType<DiagnosisMethods[Name]>>> {
  // A lab that runs on the same cluster can also tell what its hooks answered.
  if (context === undefined || (await isLabsContext(context)))
    return askLab(name as never, params as never) as never;
  const { openContext } = await import("../cluster/context.js");
  const place = { ...(await openContext(context)), context };
  try {
    return (await methodsAt(place)[name](params as never)) as never;
  } finally {
    place.cluster.close();
  }
}
