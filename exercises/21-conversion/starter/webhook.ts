import { converting } from "hooklab";

/** The fields of both versions. */
interface Backup {
  spec: { target: string; retention?: string; keepDays?: number; encrypted?: boolean };
}

export default converting<Backup>({
  name: "backups.academy.local",
  crd: "backups.academy.local",
  handle({ object, to }) {
    const { target, keepDays } = object.spec;
    // TODO: do not lose `encrypted`.
    if (to === "v1") object.spec = { target, retention: `${keepDays}d` };
    // TODO: the way to v2. hooklab sets apiVersion.
  },
});
