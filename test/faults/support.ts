import { createObject } from "../../lab/cluster/apply.js";
import { moduleBackend } from "../../lab/runner/module-backend.js";
import { EventStream } from "../../lab/session/events.js";
import { openLab } from "../../lab/session/open-lab.js";
import { folderWith } from "../support/cli.js";

/** A validator that denies ConfigMaps labelled `bad`, and a mutator that labels Secrets. */
export const TWO_HOOKS = {
  "webhook.ts": `
    import { allow, deny, mutating, validating } from "hooklab";
    export default [
      validating({
        name: "check.test.local",
        resources: ["configmaps"],
        handle: ({ object }) => (object.metadata.labels?.bad ? deny("it is bad") : allow()),
      }),
      mutating({
        name: "label.test.local",
        resources: ["secrets"],
        handle({ object }) { object.metadata.labels = { ...object.metadata.labels, seen: "yes" }; },
      }),
    ];`,
};

export const GOOD = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "good" } };
export const BAD = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "bad", labels: { bad: "yes" } } };
export const SECRET = { apiVersion: "v1", kind: "Secret", metadata: { name: "plain" } };

/** A lab in this process, with all that it has said. */
export async function labWith(files: Record<string, string>, { watch = false } = {}) {
  const directory = folderWith(files);
  const events = new EventStream();
  const said = [];
  events.subscribe((event) => said.push(event));
  const backends = [moduleBackend([directory])];
  const lab = await openLab({ directory, backends, events, port: 0, controllers: false, watch });
  const send = (object, options = {}) => createObject(lab.cluster, object, { dryRun: true, ...options });
  return { lab, directory, said, send };
}
