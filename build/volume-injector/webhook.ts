import { deny, mutating } from "hooklab";
import { readAnnotations } from "./annotations.js";
import { inject } from "./inject.js";

const NAMESPACE = process.env.INJECT_NAMESPACE ?? "serving";

const knative = mutating({
  name: "volumes.academy.local",
  path: "/inject-volumes",
  resources: ["pods"],
  // A Pod's volumes cannot change after it is created.
  operations: ["CREATE"],
  failurePolicy: "Fail",
  // Containers that a later webhook adds get the mounts too.
  reinvocationPolicy: "IfNeeded",
  namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": NAMESPACE } },
  objectSelector: { matchExpressions: [{ key: "serving.knative.dev/service", operator: "Exists" }] },
  handle({ object: pod }) {
    const wanted = readAnnotations(pod.metadata.annotations ?? {});
    if ("problem" in wanted) return deny(wanted.problem, { code: 422 });
    if (wanted.volumes.length + wanted.mounts.length === 0) return;
    // A hostPath volume hands the node's files to whoever can write an annotation.
    const onHost = wanted.volumes.find((volume) => volume.hostPath);
    if (onHost && process.env.ALLOW_HOST_PATH !== "true") {
      return deny(
        `volume "${onHost.name}" is a hostPath, which this webhook injects only with ALLOW_HOST_PATH=true`,
      );
    }
    return inject(pod, wanted, { "volumes.academy.local/injected": "true" });
  },
});

const hello = mutating({
  name: "hello.academy.local",
  path: "/inject-hello",
  resources: ["pods"],
  operations: ["CREATE"],
  failurePolicy: "Fail",
  objectSelector: { matchLabels: { hello: "true" } },
  handle({ object: pod }) {
    const volumes = [{ name: "hello", configMap: { name: "hello" } }];
    const mounts = [{ name: "hello", mountPath: "/etc/config" }];
    return inject(pod, { volumes, mounts }, { "hello-added": "OK" });
  },
});

export default [knative, hello] as const;
