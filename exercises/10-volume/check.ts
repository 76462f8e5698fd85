import type { PodSpec, VolumeMount } from "../../lab/authoring/index.js";
import { bare, cheat, exercise, pod, webhookFile } from "../../lab/course/checking/index.js";

const labels = { hello: "true", app: "shop" };
const cache = { name: "cache", mountPath: "/cache" };
const mounts = (list: VolumeMount[] = []): string[] =>
  list.map(({ name, mountPath }) => `${name} at ${mountPath}`).sort();

export default exercise({
  code: webhookFile,
  async check(exam) {
    const chosen: Record<string, PodSpec> = {
      "a Pod labelled hello=true": { containers: [bare()] },
      "one with two containers and a volume of its own": {
        containers: [bare({ volumeMounts: [cache] }), bare()],
        volumes: [{ name: "cache", emptyDir: {} }],
      },
    };
    for (const [what, sent] of Object.entries(chosen)) {
      const { metadata, spec } = await exam.admits(what, pod(sent, { labels }));
      const volumes = spec?.volumes ?? [];
      exam.sees("volumes", volumes.map(({ name }) => name).sort(), [
        ...(sent.volumes ? ["cache"] : []),
        "hello",
      ]);
      exam.sees(
        "the volume's ConfigMap",
        volumes.find(({ name }) => name === "hello")?.configMap?.name,
        "hello",
      );
      for (const [index, { volumeMounts }] of sent.containers.entries()) {
        const wanted = [...mounts(volumeMounts), "hello at /etc/config"];
        exam.sees(`mounts of container ${index + 1}`, mounts(spec?.containers[index]?.volumeMounts), wanted);
      }
      exam.sees("labels", metadata.labels, { ...labels, "hello-added": "OK" });
      exam.note(`${what}: injected`);
    }
    for (const [what, others] of Object.entries({
      "no labels": undefined,
      "the label hello=false": { hello: "false" },
    })) {
      const { metadata, spec } = await exam.admits(`a Pod with ${what}`, pod([bare()], { labels: others }));
      exam.sees("volumes", spec?.volumes, undefined);
      exam.sees("labels", metadata.labels, others);
      exam.note(`a Pod with ${what}: untouched`);
    }
  },
  starterFails: /expected volumes: \["hello"\]/,
  cheats: {
    "every Pod": cheat(/a Pod with no labels/, ["webhook.ts", /objectSelector.*/, ""]),
    "the first container only": cheat(/container 2/, [
      "webhook.ts",
      "of spec.containers",
      "of spec.containers.slice(0, 1)",
    ]),
    "overwrite the mounts": cheat(/container 1/, ["webhook.ts", "volumeMounts ??=", "volumeMounts ="]),
  },
});
