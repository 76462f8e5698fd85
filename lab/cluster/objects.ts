/** A Kubernetes object as wire JSON. Fields that hooklab does not know are kept. */
export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata?: ObjectMetadata;
  [field: string]: unknown;
}

export interface ObjectMetadata {
  name?: string;
  generateName?: string;
  namespace?: string;
  resourceVersion?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  [field: string]: unknown;
}

/** An object and where it was read. */
export interface Manifest {
  file: string;
  line: number;
  object: KubeObject;
}

export function nameOf(object: KubeObject): string {
  return object.metadata?.name ?? object.metadata?.generateName ?? "";
}
