import { chmodSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { kitFolders, PROGRAMS, variableOf } from "../../lab/programs/catalog.js";
import { describeMissing, findProgram, requirePrograms } from "../../lab/programs/programs.js";
import { folderWith, save } from "../support/cli.js";

function program(folder, name, script = "") {
  save(join(folder, name), `#!/bin/sh\n${script}`);
  chmodSync(join(folder, name), 0o755);
  return join(folder, name);
}

beforeEach(() => {
  for (const name of Object.keys(PROGRAMS)) vi.stubEnv(variableOf(name), "");
  for (const name of ["KUBEBUILDER_ASSETS", "XDG_CACHE_HOME", "PATH"]) vi.stubEnv(name, folderWith());
});
afterEach(() => vi.unstubAllEnvs());

it("prefers TEST_ASSET_*, then KUBEBUILDER_ASSETS, then the cache, then PATH", () => {
  expect(findProgram("etcd")).toBeUndefined();
  for (const folder of [
    process.env.PATH,
    kitFolders("control-plane").release,
    process.env.KUBEBUILDER_ASSETS,
  ]) {
    const path = program(folder, "etcd");
    expect(findProgram("etcd")).toBe(path);
  }
  vi.stubEnv("TEST_ASSET_ETCD", program(folderWith(), "my etcd"));
  expect(findProgram("etcd")).toBe(process.env.TEST_ASSET_ETCD);
});

it("passes over a folder or a plain file of the same name", () => {
  mkdirSync(join(process.env.KUBEBUILDER_ASSETS, "etcd"));
  save(join(process.env.PATH, "etcd"), "notes");
  expect(findProgram("etcd")).toBeUndefined();
});

it("refuses a TEST_ASSET_* that points at nothing, and does not fall back", async () => {
  program(process.env.PATH, "kube-apiserver");
  vi.stubEnv("TEST_ASSET_KUBE_APISERVER", "/no/such/file");
  await expect(requirePrograms("kube-apiserver")).rejects.toThrow(
    "TEST_ASSET_KUBE_APISERVER is set to /no/such/file, which is not an executable file.",
  );
});

it.each(["1.9.11", "1.29.15"])("refuses kube-apiserver %s where the user chose it", async (version) => {
  const path = program(process.env.KUBEBUILDER_ASSETS, "kube-apiserver", `echo Kubernetes v${version}`);
  await expect(requirePrograms("kube-apiserver")).rejects.toMatchObject({
    message: `${path} is version ${version}, and hooklab needs 1.30 or newer.`,
    fix: expect.stringContaining("Point KUBEBUILDER_ASSETS at a newer one"),
  });
});

it("takes kube-apiserver 1.30 from PATH, and asks for its version only once", async () => {
  const path = program(process.env.PATH, "kube-apiserver", 'echo Kubernetes v1.30.0; echo asked >> "$0.log"');
  for (const _ of [1, 2]) expect(await requirePrograms("kube-apiserver")).toEqual({ "kube-apiserver": path });
  expect(readFileSync(`${path}.log`, "utf8")).toBe("asked\n");
});

it("takes only the controller manager that lies beside the apiserver in use", async () => {
  const release = folderWith();
  symlinkSync(program(release, "kube-apiserver"), join(process.env.KUBEBUILDER_ASSETS, "kube-apiserver"));
  program(process.env.PATH, "kube-controller-manager");
  expect(findProgram("kube-controller-manager")).toBeUndefined();
  await expect(requirePrograms("kube-controller-manager")).rejects.toThrow("is not installed");
  expect(describeMissing("kube-controller-manager")).toContain("TEST_ASSET_KUBE_CONTROLLER_MANAGER");

  const partner = program(release, "kube-controller-manager");
  expect(findProgram("kube-controller-manager")).toBe(partner);
});
