import type { Volume, VolumeMount } from "hooklab";
import type { Additions } from "./inject.js";

const VOLUMES = "volumes.academy.local/volumes";
const MOUNTS = "volumes.academy.local/mounts";

// The apiserver drops a source that it does not know, and the volume silently becomes an emptyDir.
const SOURCES =
  "configMap csi downwardAPI emptyDir ephemeral fc hostPath image iscsi nfs persistentVolumeClaim projected secret".split(
    " ",
  );

/** The volumes and mounts that a Pod asks for, or what is wrong with how it asks. */
export function readAnnotations(annotations: Record<string, string>): Additions | { problem: string } {
  try {
    return {
      volumes: readList<Volume>(annotations, VOLUMES, findVolumeFlaw),
      mounts: readList<VolumeMount>(annotations, MOUNTS, findMountFlaw),
    };
  } catch (error) {
    return { problem: (error as Error).message };
  }
}

type Item = Record<string, unknown>;

function readList<Checked>(
  annotations: Record<string, string>,
  key: string,
  findFlaw: (item: Item) => string | undefined,
): Checked[] {
  let list: unknown;
  try {
    list = JSON.parse(annotations[key] ?? "[]");
  } catch (error) {
    throw new Error(`annotation ${key} is not JSON: ${(error as Error).message}`);
  }
  if (!Array.isArray(list)) throw new Error(`annotation ${key} must hold a JSON array`);
  for (const [index, item] of list.entries()) {
    const flaw =
      isObject(item) && typeof item.name === "string" && item.name ? findFlaw(item) : "needs a name";
    if (flaw) throw new Error(`annotation ${key}: item ${index + 1} ${flaw}`);
  }
  return list;
}

function findVolumeFlaw({ name: _name, ...rest }: Item): string | undefined {
  const [source = "", ...others] = Object.keys(rest);
  if (others.length === 0 && SOURCES.includes(source) && isObject(rest[source])) return undefined;
  return `needs exactly one source, an object under one of: ${SOURCES.join(", ")}`;
}

function findMountFlaw({ mountPath, readOnly = false }: Item): string | undefined {
  if (typeof mountPath !== "string" || !mountPath.startsWith("/")) return "needs an absolute mountPath";
  return typeof readOnly === "boolean" ? undefined : "needs true or false for readOnly";
}

function isObject(value: unknown): value is Item {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
