import { fileURLToPath } from "node:url";
import type { Review } from "../authoring/replies.js";
import type { KubernetesObject } from "../authoring/wire.js";
import { holdsNoCall, readCalls } from "../calls/read-log.js";
import { parseManifests } from "../manifests/parse.js";
import { readText } from "../manifests/read.js";
import type { CallEvent } from "../session/events.js";
import { LabError } from "../system/errors.js";

/** A call that `hooklab calls --save` wrote. */
export type Fixture = CallEvent & { request: Review };

/** The one object in a YAML or JSON file, read as kubectl would. */
export function readObject<Result = KubernetesObject>(file: string | URL): Result {
  const path = pathOf(file);
  const manifests = parseManifests(readText(path), path);
  if (manifests.length !== 1)
    throw new LabError(`${path} holds ${manifests.length} objects, and readObject() takes one.`);
  return manifests[0]?.object as Result;
}

export async function readFixture(file: string | URL): Promise<Fixture> {
  for await (const call of readCalls({ files: [pathOf(file)] })) return call as Fixture;
  throw holdsNoCall(pathOf(file));
}

export function pathOf(file: string | URL): string {
  return typeof file === "string" ? file : fileURLToPath(file);
}
