import type { Credentials } from "../../pki/credentials.js";
import type { ClusterClient } from "../cluster/client.js";
import type { ControlPlane } from "../cluster/control-plane.js";
import type { ControlMethods } from "../control/methods.js";
import type { Registrar } from "../registration/registrar.js";
import type { EventStream } from "./events.js";
import type { Front } from "./front.js";
import type { Workspace } from "./workspace.js";

/** A running lab. `openLab` makes one. */
export interface Lab extends Front {
  stateDirectory: string;
  /** The path of its kubeconfig. */
  kubeconfig: string;
  events: EventStream;
  cluster: ClusterClient;
  /** For objects that name none. */
  namespace: string;
  /** Set on the lab's own cluster. */
  controlPlane?: ControlPlane;
  /** Set on any other. */
  context?: string;
  /** Whether a failing admission handler allows. */
  failOpen: boolean;
  authority: Credentials;
  /** The listener's own certificate. */
  certificate: Credentials;
  workspace: Workspace;
  registrar: Registrar;
  /** What the control channel serves. */
  methods: ControlMethods;
  /** Aborts when the lab ends, with the cause as its reason. */
  signal: AbortSignal;
  /** Adds a step to `close`. Later steps run first. */
  onClose(step: () => unknown): void;
  close(): Promise<void>;
}
