import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Five rules in one package, which is how conftest runs fastest. Both tools get this same file. */
export const POLICY = `package main

containers contains container if some container in input.spec.template.spec.containers

deny contains msg if {
	some key in ["app", "team"]
	not input.metadata.labels[key]
	msg := sprintf("%s: label %q is missing", [input.metadata.name, key])
}

deny contains msg if {
	input.metadata.namespace == "default"
	msg := sprintf("%s: runs in the default namespace", [input.metadata.name])
}

deny contains msg if {
	some container in containers
	some resource in ["cpu", "memory"]
	not container.resources.limits[resource]
	msg := sprintf("%s: container %q has no %s limit", [input.metadata.name, container.name, resource])
}

deny contains msg if {
	some container in containers
	endswith(container.image, ":latest")
	msg := sprintf("%s: container %q uses the latest tag", [input.metadata.name, container.name])
}

deny contains msg if {
	some container in containers
	container.securityContext.privileged
	msg := sprintf("%s: container %q is privileged", [input.metadata.name, container.name])
}
`;

export const NAMESPACES: string[] = Array.from({ length: 20 }, (_, index) => `team-${index}`);

/** A Deployment of ordinary size. About four in ten break a rule. */
export function deployment(index: number): string {
  const every = (period: number): boolean => index % period === 0;
  return `apiVersion: apps/v1
kind: Deployment
metadata:
  name: service-${index}
  namespace: ${every(11) ? "default" : NAMESPACES[index % NAMESPACES.length]}
  labels:
    app: service-${index}
    ${every(7) ? "tier" : "team"}: payments
spec:
  replicas: ${1 + (index % 3)}
  selector:
    matchLabels:
      app: service-${index}
  template:
    metadata:
      labels:
        app: service-${index}
    spec:
      containers:
        - name: server
          image: registry.example/service:${every(13) ? "latest" : `v1.${index % 50}`}
          args: ["--port", "8080"]
          ports:
            - containerPort: 8080
          env:
            - name: LOG_LEVEL # read at start
              value: "info"
          securityContext:
            privileged: ${every(17)}
          resources:
            limits:
              cpu: 500m
              ${every(9) ? "ephemeral-storage" : "memory"}: 256Mi
`;
}

/** Writes `count` Deployments into a new folder, `perFile` in each file. */
export function writeManifests(folder: string, count: number, perFile: number): void {
  mkdirSync(folder);
  for (let first = 0; first < count; first += perFile) {
    const documents = Array.from({ length: Math.min(perFile, count - first) }, (_, at) =>
      deployment(first + at),
    );
    writeFileSync(join(folder, `service-${first}.yaml`), documents.join("---\n"));
  }
}
