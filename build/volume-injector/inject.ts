import { type Allow, allow, type Deny, deny, type Pod, type Volume, type VolumeMount } from "hooklab";

export interface Additions {
  volumes: Volume[];
  mounts: VolumeMount[];
}

// The apiserver respells these: 0.5Gi comes back as 512Mi.
const QUANTITIES = ["sizeLimit", "storage", "divisor"];

/** Adds what the Pod lacks, so a second run changes nothing. A denial discards the edits made so far. */
export function inject(
  pod: Pod,
  { volumes, mounts }: Additions,
  labels: Record<string, string>,
): Allow | Deny {
  const spec = pod.spec ?? { containers: [] };
  for (const volume of volumes) {
    const present = spec.volumes?.find(({ name }) => name === volume.name);
    if (!present) spec.volumes = [...(spec.volumes ?? []), volume];
    else if (!covers(present, volume))
      return deny(`the Pod already has a different volume named "${volume.name}"`);
  }
  for (const mount of mounts) {
    if (!spec.volumes?.some(({ name }) => name === mount.name)) {
      return deny(
        `the mount at ${mount.mountPath} names the volume "${mount.name}", which the Pod does not have`,
      );
    }
    for (const container of [...(spec.initContainers ?? []), ...spec.containers]) {
      const present = container.volumeMounts?.find(({ mountPath }) => mountPath === mount.mountPath);
      if (!present) container.volumeMounts = [...(container.volumeMounts ?? []), mount];
      else if (!covers(present, mount)) {
        return deny(`container "${container.name}" already has a different mount at ${mount.mountPath}`);
      }
    }
  }
  pod.metadata.labels = { ...pod.metadata.labels, ...labels };
  return allow();
}

/** Equality would not do: between two calls the apiserver adds defaults and drops empty values. */
function covers(present: unknown, wanted: unknown): boolean {
  if (typeof wanted !== "object" || wanted === null) return (present || undefined) === (wanted || undefined);
  if (typeof present !== "object" || present === null) return Array.isArray(wanted) && wanted.length === 0;
  return Object.entries(wanted).every(
    ([key, value]) => QUANTITIES.includes(key) || covers((present as Record<string, unknown>)[key], value),
  );
}
