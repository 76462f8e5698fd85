import type { Credentials } from "../../pki/credentials.js";
import { serviceHosts } from "../../pki/hosts.js";
import { isAdmissionSpec } from "../authoring/hook-spec.js";
import { applyManifests, applyObject } from "../cluster/apply.js";
import type { ClusterClient, ClusterResponse } from "../cluster/client.js";
import type { ControlPlane } from "../cluster/control-plane.js";
import { discoverResources } from "../cluster/discovery.js";
import { type KubeObject, nameOf } from "../cluster/objects.js";
import { parseYaml } from "../manifests/yaml.js";
import { counted } from "../output/counted.js";
import { configureApiserver } from "../registration/apiserver-settings.js";
import { storeConversion } from "../registration/conversion.js";
import { rulesOf } from "../registration/rules.js";
import { probeThrough, settle } from "../registration/settle.js";
import { targetsAt } from "../registration/target.js";
import { EventStream, type ExampleResult } from "../session/events.js";
import { Examples } from "../session/examples.js";
import { exampleFolders } from "../session/folders.js";
import { now } from "../system/clock.js";
import { LabError } from "../system/errors.js";
import { poll } from "../system/poll.js";
import type { BundleProcess } from "./bundle-process.js";
import { CERT_MANAGER_VERSION } from "./cert-manager.js";
import { type Export, MANIFESTS } from "./export.js";
import {
  type ExportPlan,
  fileConfiguredHooks,
  serviceReference,
  webhookConfigurations,
} from "./registrations.js";
import { podSpec, RESTRICTED_LABEL } from "./workload.js";

const PROBE_PATH = "/hooklab-verify";

/** Dry-runs the manifests as they were written, and a Pod of the Deployment under the restricted standard. */
export async function validateManifests(cluster: ClusterClient, { plan, files }: Export): Promise<string> {
  await applyManifests(cluster, plan.setup);
  // The apiserver accepts a rule for a resource that it does not have.
  const catalog = { resources: await discoverResources(cluster), complete: true };
  for (const hook of plan.hooks.filter(isAdmissionSpec)) rulesOf(hook, catalog);

  const all = Object.values(MANIFESTS).flatMap((file) =>
    parseYaml(String(files.get(file) ?? ""), file).map(({ value }) => value as KubeObject),
  );
  const known = all.filter(({ apiVersion }) => apiVersion !== CERT_MANAGER_VERSION);
  for (const object of known) await expectApplied(cluster, object, object.kind !== "Namespace");

  const namespace = "hooklab-restricted";
  await expectApplied(cluster, {
    apiVersion: "v1",
    kind: "Namespace",
    metadata: { name: namespace, labels: RESTRICTED_LABEL },
  });
  const spec = podSpec(plan, plan.serverArguments);
  await expectApplied(
    cluster,
    { apiVersion: "v1", kind: "Pod", metadata: { name: plan.name, namespace }, spec },
    true,
  );
  const skipped =
    all.length > known.length
      ? `; cert-manager's ${all.length - known.length} are not checked, as the lab lacks it`
      : "";
  return `${known.length} objects pass strict validation and the Pod is restricted${skipped}`;
}

/**
 * No kube-proxy runs here, so the Service becomes an ExternalName for loopback. The apiserver resolves it as
 * it does any Service, and checks the certificate for the Service's name.
 */
export async function routeToBundle(
  plane: ControlPlane,
  plan: ExportPlan,
  port: number,
  authority: Credentials,
): Promise<void> {
  await expectApplied(plane.cluster, {
    apiVersion: "v1",
    kind: "Service",
    metadata: { name: plan.name, namespace: plan.namespace },
    spec: { type: "ExternalName", externalName: "127.0.0.1" },
  });
  const targets = targetsAt(fileConfiguredHooks(plan), `https://127.0.0.1:${port}`, authority.cert);
  await configureApiserver(plane, targets);
}

/** Has the apiserver call a path that no hook has, so that the proof needs no example and runs no handler. */
export async function probeService(
  cluster: ClusterClient,
  plan: ExportPlan,
  bundle: BundleProcess,
): Promise<string> {
  const clientConfig = serviceReference(plan, { path: PROBE_PATH }, bundle.port);
  // The apiserver learns of the Service and of the configuration separately.
  const isAnswer = ({ ok, message }: ClusterResponse): boolean =>
    !ok && !/not yet ready|service ".*" not found/.test(message);
  const { message } = await probeThrough(cluster, "validating", { clientConfig }, {}, isAnswer);
  await poll(() => bundle.entries.some(({ path }) => path === PROBE_PATH), {
    timeoutMs: 5000,
    onTimeout: () => new LabError(`The apiserver did not reach the bundle: ${message}`),
  });
  return `the apiserver reaches it through a Service reference, as ${serviceHosts(plan.name, plan.namespace)[0]}`;
}

export async function register(cluster: ClusterClient, plan: ExportPlan, port: number): Promise<void> {
  for (const hook of plan.hooks) {
    if (hook.kind === "converting")
      await storeConversion(cluster, hook.crd, serviceReference(plan, hook, port));
  }
  for (const configuration of webhookConfigurations(plan, port)) await expectApplied(cluster, configuration);
  await settle(cluster);
}

export async function tryExamples(cluster: ClusterClient, folders: string[]): Promise<ExampleResult[]> {
  const events = new EventStream();
  events.subscribe((event) => {
    if (event.event === "error") throw new LabError(event.message, event.fix);
  });
  const examples = new Examples({ cluster }, events);
  await examples.read(exampleFolders([{ folders }]));
  return examples.tryAll(now());
}

/** Stops the bundle, and reads from its own log what the examples made it do. */
export async function judgeCalls(
  plan: ExportPlan,
  examples: ExampleResult[],
  bundle: BundleProcess,
): Promise<string> {
  const ending = await bundle.drain();
  const failure = bundle.entries.find(({ level }) => level === "error");
  const broken = examples.find(({ verdict }) => verdict === "error");
  if (failure) {
    throw new LabError(
      `${failure.hook ? `Hook "${failure.hook}"` : "The bundle"} failed: ${failure.message}`,
      "Try the example under `hooklab dev`. If it works there, the bundle may lack a file: add it with --include.",
    );
  }
  if (broken)
    throw new LabError(`The example ${broken.name} failed: ${broken.message}`, "Try it under `hooklab dev`.");
  if (ending !== "exited with status 0") throw new LabError(`After SIGTERM the bundle ${ending}.`);
  return plan.hooks.map(({ name }) => describeCalls(name, bundle)).join("; ");
}

function describeCalls(name: string, { entries }: BundleProcess): string {
  const calls = entries.filter(({ event, hook }) => event === "call" && hook === name);
  if (calls.length === 0) return `no example calls ${name}`;
  const counts = [...new Set(calls.map(({ decision }) => decision))]
    .sort()
    .map((decision) => `${calls.filter((call) => call.decision === decision).length} ${decision}`);
  return `${name} answered ${counted(calls.length, "call")} (${counts.join(", ")})`;
}

async function expectApplied(cluster: ClusterClient, object: KubeObject, dryRun = false): Promise<void> {
  const { ok, message } = await applyObject(cluster, object, { dryRun });
  if (!ok) throw new LabError(`The apiserver refuses ${object.kind} "${nameOf(object)}": ${message}`);
}
