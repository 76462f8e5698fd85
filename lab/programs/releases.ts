import { basename, join } from "node:path";
import { load } from "js-yaml";
import { extract } from "tar";
import { printable } from "../output/terminal.js";
import { describeError, LabError } from "../system/errors.js";
import { type Kit, VERSIONS } from "./catalog.js";
import { type Download, download, fetchText } from "./download.js";

/** Each official source, under the variable that points it at a mirror. */
const SOURCES = {
  HOOKLAB_ENVTEST_INDEX:
    "https://raw.githubusercontent.com/kubernetes-sigs/controller-tools/HEAD/envtest-releases.yaml",
  HOOKLAB_KUBERNETES_RELEASES: "https://dl.k8s.io/release",
  HOOKLAB_OPA_RELEASES: "https://github.com/open-policy-agent/opa/releases/download",
} as const;

const GO_ARCHITECTURES: Record<string, string> = { x64: "amd64", ppc64: "ppc64le" };
const ENVTEST_PROGRAMS: string[] = ["kubectl", "etcd", "kube-apiserver"];

interface EnvtestIndex {
  releases?: Record<string, Record<string, { hash: string; selfLink: string }>>;
}

/** Downloads and verifies a kit from its makers' releases. Returns the paths of its programs. */
export async function stageFromRelease(kit: Kit, staging: string): Promise<string[]> {
  const os = process.platform;
  const architecture = GO_ARCHITECTURES[process.arch] ?? process.arch;
  if (os !== "linux" && os !== "darwin") {
    throw new LabError(`hooklab runs on Linux and macOS, not ${os}.`, "On Windows, run it in WSL 2.");
  }
  if (kit === "opa") {
    const version = `v${VERSIONS.opa}`;
    const asset = `opa_${os}_${architecture}${os === "darwin" && architecture === "amd64" ? "" : "_static"}`;
    const url = `${sourceOf("HOOKLAB_OPA_RELEASES")}/${version}/${asset}`;
    return [await stageProgram({ title: `OPA ${version}`, url, algorithm: "sha256" }, join(staging, "opa"))];
  }
  const programs = await stageEnvtest(`${os}-${architecture}`, staging);
  return os === "linux" ? [...(await stageControllerManager(architecture, staging)), ...programs] : programs;
}

async function stageEnvtest(platform: string, staging: string): Promise<string[]> {
  const version = `v${VERSIONS.envtest}`;
  const name = `envtest-${version}-${platform}.tar.gz`;
  const indexUrl = sourceOf("HOOKLAB_ENVTEST_INDEX");
  const entry = parseIndex(await fetchText(indexUrl))?.releases?.[version]?.[name];
  if (!entry) {
    throw new LabError(
      `${indexUrl} does not list ${name}.`,
      "Set KUBEBUILDER_ASSETS to a folder with kube-apiserver, etcd and kubectl for this platform.",
    );
  }
  const file = join(staging, name);
  const title = `kube-apiserver, etcd and kubectl (envtest ${version})`;
  await download({ title, url: entry.selfLink, algorithm: "sha512", checksum: entry.hash }, file);
  // The programs lie in controller-tools/envtest/.
  await extract({
    file,
    cwd: staging,
    strip: 2,
    strict: true,
    preserveOwner: false,
    filter: (path) => ENVTEST_PROGRAMS.includes(basename(path)),
  });
  return ENVTEST_PROGRAMS.map((program) => join(staging, program));
}

/** A captive portal answers with a page, which then lists no release. */
function parseIndex(text: string): EnvtestIndex | undefined {
  try {
    return load(text) as EnvtestIndex;
  } catch {
    return undefined;
  }
}

/** envtest has none, and Kubernetes builds it for Linux alone. The lab works without it, so it may fail. */
async function stageControllerManager(architecture: string, staging: string): Promise<string[]> {
  const name = "kube-controller-manager";
  const version = `v${VERSIONS.envtest}`;
  const url = `${sourceOf("HOOKLAB_KUBERNETES_RELEASES")}/${version}/bin/linux/${architecture}/${name}`;
  try {
    return [
      await stageProgram({ title: `${name} ${version}`, url, algorithm: "sha512" }, join(staging, name)),
    ];
  } catch (error) {
    console.error(`Going on without ${name}. ${printable(describeError(error).message)}`);
    return [];
  }
}

/** For a bare program whose checksum is published beside it, as `<url>.<algorithm>`. */
async function stageProgram(source: Omit<Download, "checksum">, file: string): Promise<string> {
  const [checksum = ""] = (await fetchText(`${source.url}.${source.algorithm}`)).trim().split(/\s/, 1);
  await download({ ...source, checksum }, file);
  return file;
}

function sourceOf(variable: keyof typeof SOURCES): string {
  return (process.env[variable] || SOURCES[variable]).replace(/\/$/, "");
}
