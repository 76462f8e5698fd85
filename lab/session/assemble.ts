import { join } from "node:path";
import { ensureLabCertificate } from "../../pki/serving.js";
import { recordCalls } from "../calls/log.js";
import type { ControlPlane } from "../cluster/control-plane.js";
import { describeMissing } from "../programs/programs.js";
import { Registrar } from "../registration/registrar.js";
import { deferred } from "../system/deferred.js";
import { LabError } from "../system/errors.js";
import type { Teardown } from "../system/teardown.js";
import type { EventStream } from "./events.js";
import type { Lab } from "./lab.js";
import type { LabOptions } from "./open-lab.js";
import type { Site } from "./site.js";
import { type Stage, Workspace } from "./workspace.js";

export interface Foundation extends Pick<Lab, "stateDirectory" | "kubeconfig" | "events" | "authority"> {
  site: Site;
  teardown: Teardown;
}

/** Builds the lab on a cluster that may still be starting: the user's code and the listener load meanwhile. */
export async function assembleLab(
  options: LabOptions,
  { site, teardown, ...foundation }: Foundation,
): Promise<Lab> {
  const { stateDirectory, kubeconfig, events, authority } = foundation;
  const { backends, port, context, watch = false, failOpen = false, controllers = true } = options;
  const { cluster, controlPlane, namespace } = site;
  const ended = new AbortController();
  controlPlane?.signal.addEventListener("abort", () => ended.abort(controlPlane.signal.reason));
  const log = recordCalls(stateDirectory, events);
  teardown.add(() => log.close());

  const stage = deferred<Stage>();
  const workspace = new Workspace({ events, stage: stage.promise, watch, failOpen, kubeconfig });
  teardown.add(() => workspace.close());
  const inEffect = workspace.use(backends);

  const openStage = async (): Promise<Omit<Lab, "methods">> => {
    const hosts = [...new Set([site.host, "127.0.0.1", "localhost"])];
    const certificate = await ensureLabCertificate(join(stateDirectory, "pki"), authority, hosts);
    const front = await (await import("./front.js")).openFront(site, port, certificate, workspace, events);
    teardown.add(() => front.listener.close());
    const { url, dispatcher } = front;
    const registrar = new Registrar({
      cluster,
      controlPlane,
      events,
      url,
      caBundle: authority.cert,
      admission: site.admission,
    });
    await site.awaitReady(url);
    stage.resolve({ cluster, namespace, dispatcher, registrar, controlPlane });
    return {
      ...{
        ...foundation,
        ...front,
        cluster,
        namespace,
        controlPlane,
        context,
        certificate,
        workspace,
        registrar,
      },
      failOpen,
      signal: ended.signal,
      onClose: (step) => teardown.add(step),
      close() {
        ended.abort(new LabError("The lab has stopped."));
        return teardown.run();
      },
    };
  };
  const opening = openStage();
  opening.catch(stage.reject);
  const [parts, { controlMethods }] = await Promise.all([
    opening,
    import("../control/methods.js"),
    inEffect,
  ]).catch((error) => {
    // When the apiserver has died, its last words say more than a refused connection.
    throw controlPlane?.signal.reason ?? error;
  });
  const lab = parts as Lab;
  lab.methods = controlMethods(lab);
  if (controlPlane && controllers) startControllers(controlPlane, events);
  return lab;
}

function startControllers(controlPlane: ControlPlane, events: EventStream): void {
  const tell = (cause: string): void =>
    events.emit({
      event: "notice",
      message: `${cause} Without it, Deployments make no Pods and namespaces do not finish deleting.`,
    });
  if (!controlPlane.startControllers(({ message }) => tell(message)))
    tell(describeMissing("kube-controller-manager"));
}
