import type { HookSpec } from "../authoring/hook-spec.js";
import type { ClusterClient } from "../cluster/client.js";
import type { Manifest } from "../cluster/objects.js";
import type { LabEvent, Save } from "../session/events.js";

/** One review on its way from the apiserver to the code that decides. */
export interface Call {
  hook: HookSpec;
  /** The bytes that the apiserver sent. */
  body: Buffer;
  /** The same, parsed and checked to be a review of the hook's kind. */
  review: WireReview;
  /** Aborts when the caller hangs up. */
  signal: AbortSignal;
}

/** An AdmissionReview, TokenReview, SubjectAccessReview or ConversionReview, as wire JSON. */
export interface WireReview {
  apiVersion: string;
  kind: string;
  request?: { uid: string; [field: string]: unknown };
  [field: string]: unknown;
}

/** What goes back on the wire, byte for byte. */
export interface Reply {
  status: number;
  body: Buffer | string;
  /** `content-type` is JSON unless given here. */
  headers?: Record<string, string>;
  /** The version of the code that answered: 1 at start, one more with each reload. */
  version?: number;
  /** Set when the code failed and the reply stands in for its answer. The stack is the user's own. */
  failure?: { message: string; stack?: string };
}

/** The code that decides: a TypeScript module, another program, a URL or Rego. */
export interface Backend {
  /** The hooks that it serves now. A reload may change them. */
  readonly hooks: readonly HookSpec[];
  /** Objects to apply before the hooks are registered, such as CRDs. */
  readonly setup?: readonly Manifest[];
  /** Folders whose `setup.yaml` and `examples/` belong to it. */
  readonly folders?: readonly string[];
  call(call: Call): Promise<Reply>;
  close(): Promise<void>;
}

export interface BackendContext {
  /** Whether to follow saves. Off for replay and tests. */
  watch: boolean;
  /** Whether a failing admission handler allows instead of denying. */
  failOpen: boolean;
  /** Settles when the cluster answers. Absent where there is none, as in replay. */
  cluster?: Promise<ClusterClient>;
  /** The path of the kubeconfig, which exists once `cluster` has settled. */
  kubeconfig?: string;
  /** For `error`, `notice` and `output` events. */
  emit(event: LabEvent): void;
  /** Call once new code answers. The lab then registers changed hooks and tries the examples. */
  reloaded(save: Save): void;
}

/** Resolves once the backend can answer. Throws a `LabError` when it cannot start. */
export type BackendFactory = (context: BackendContext) => Promise<Backend>;
