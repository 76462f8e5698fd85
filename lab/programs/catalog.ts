import { homedir } from "node:os";
import { join, resolve } from "node:path";

export type ProgramName = "kube-apiserver" | "etcd" | "kubectl" | "kube-controller-manager" | "opa" | "slapd";

/** Programs that are installed together. */
export type Kit = "control-plane" | "opa";

interface Program {
  /** Absent for a program that only the system's package manager provides. */
  kit?: Kit;
  /** Where systems keep it off PATH. */
  systemFolders?: string[];
  /** Looked for only in this program's folder, because their versions must match. */
  beside?: ProgramName;
  /** The oldest supported version, and the argument that makes the program print its own. */
  oldest?: { version: string; askWith: string };
  howToGet: string;
}

export const VERSIONS = {
  /** The nearest envtest release to conda-forge's Kubernetes. */
  envtest: "1.34.1",
  condaKubernetes: "1.34.3",
  condaEtcd: "3.4.16",
  opa: "1.17.0",
} as const;

const FROM_ENVTEST =
  "hooklab installs it on first use. Or set KUBEBUILDER_ASSETS to a folder from setup-envtest.";

export const PROGRAMS: Record<ProgramName, Program> = {
  "kube-apiserver": {
    kit: "control-plane",
    oldest: { version: "1.30", askWith: "--version" },
    howToGet: FROM_ENVTEST,
  },
  etcd: { kit: "control-plane", oldest: { version: "3.4.10", askWith: "--version" }, howToGet: FROM_ENVTEST },
  kubectl: { kit: "control-plane", howToGet: FROM_ENVTEST },
  "kube-controller-manager": {
    beside: "kube-apiserver",
    howToGet:
      "Put one of the same version beside kube-apiserver, or name it in TEST_ASSET_KUBE_CONTROLLER_MANAGER. It is in Kubernetes' server binaries for Linux, and in conda-forge's kubernetes-server for Linux and macOS.",
  },
  opa: {
    kit: "opa",
    oldest: { version: "1.0", askWith: "version" },
    howToGet: "hooklab installs it on first use. Or put OPA 1.x on PATH.",
  },
  slapd: {
    systemFolders: ["/usr/sbin", "/opt/homebrew/opt/openldap/libexec", "/usr/local/opt/openldap/libexec"],
    howToGet:
      "Install OpenLDAP: apt-get install slapd, dnf install openldap-servers or brew install openldap.",
  },
};

/** Where a program's own variable points, as envtest spells it: `TEST_ASSET_KUBE_APISERVER`. */
export function variableOf(name: ProgramName): string {
  return `TEST_ASSET_${name.toUpperCase().replaceAll("-", "_")}`;
}

export function cacheDirectory(): string {
  const usual = join(homedir(), process.platform === "darwin" ? "Library/Caches" : ".cache");
  return resolve(process.env.XDG_CACHE_HOME || usual, "hooklab");
}

/** Each kit's folder by source. The names carry versions, so a newer hooklab never takes an older program. */
export function kitFolders(kit: Kit): { conda: string; release: string } {
  const folder = (name: string): string =>
    join(cacheDirectory(), `${name}-${process.platform}-${process.arch}`);
  return kit === "opa"
    ? { conda: folder(`opa-${VERSIONS.opa}`), release: folder(`opa-${VERSIONS.opa}`) }
    : {
        conda: folder(`kubernetes-${VERSIONS.condaKubernetes}`),
        release: folder(`envtest-${VERSIONS.envtest}`),
      };
}
