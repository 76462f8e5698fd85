import { converting } from "hooklab";

/** The fields of both versions. */
interface Backup {
  spec: { target: string; retention?: string; keepDays?: number; encrypted?: boolean };
}

const KEPT = "academy.local/encrypted";

export default converting<Backup>({
  name: "backups.academy.local",
  crd: "backups.academy.local",
  handle({ object, to }) {
    const { target, retention = "", keepDays, encrypted } = object.spec;
    const { [KEPT]: kept, ...annotations } = object.metadata.annotations ?? {};
    if (to === "v1") {
      object.spec = { target, retention: `${keepDays}d` };
      if (encrypted !== undefined) annotations[KEPT] = String(encrypted);
    } else {
      object.spec = { target, keepDays: Number.parseInt(retention, 10) };
      if (kept !== undefined) object.spec.encrypted = kept === "true";
    }
    object.metadata.annotations = annotations;
  },
});
