// A local server stands in for the download sites. It serves the real programs in the published layout.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { chmodSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { execa } from "execa";
import { create } from "tar";
import { afterAll, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { VERSIONS } from "../../lab/programs/catalog.js";
import { findExecutable, pathFolders } from "../../lab/programs/executables.js";
import { findProgram } from "../../lab/programs/programs.js";
import { packageFile } from "../../lab/system/package-files.js";
import { folderWith } from "../support/cli.js";

const ARCHITECTURE = process.arch === "x64" ? "amd64" : process.arch;
const ARCHIVE = `envtest-v${VERSIONS.envtest}-${process.platform}-${ARCHITECTURE}.tar.gz`;
const MANAGER = `/k8s/v${VERSIONS.envtest}/bin/linux/${ARCHITECTURE}/kube-controller-manager`;
const OPA_BUILD = `${process.platform}_${ARCHITECTURE}`;
const OPA = `/opa/v${VERSIONS.opa}/opa_${OPA_BUILD}${OPA_BUILD === "darwin_amd64" ? "" : "_static"}`;
const digest = (algorithm, bytes) => createHash(algorithm).update(bytes).digest("hex");

let routes: Record<string, unknown>;
let origin: string;
let archive: Buffer;
let archiveHash: string;
const server = createServer((request, response) => {
  const route = routes[request.url];
  if (typeof route === "function") route(response);
  else response.writeHead(route ? 200 : 404, { "content-length": route?.length ?? 0 }).end(route);
});

function pack(names) {
  const cwd = folderWith();
  mkdirSync(join(cwd, "controller-tools/envtest"), { recursive: true });
  for (const name of names) symlinkSync(findProgram(name), join(cwd, "controller-tools/envtest", name));
  const stream = create({ cwd, follow: true, gzip: { level: 0 } }, ["controller-tools/envtest"]);
  return buffer(stream);
}

function indexWith(hash) {
  return `releases:\n  v${VERSIONS.envtest}:\n    ${ARCHIVE}:\n      hash: ${hash}\n      selfLink: ${origin}/release\n`;
}

/** Calls `requirePrograms` in a process that has nothing installed and no micromamba. */
function install(cache, names, env = {}) {
  const script = `const { requirePrograms } = await import(process.argv[1]);
    await requirePrograms(...process.argv.slice(2)).then(
      (paths) => console.log(JSON.stringify(paths)),
      (error) => { console.error(error.message); process.exitCode = 2; });`;
  const tools = folderWith();
  symlinkSync(findExecutable("rm", pathFolders()), join(tools, "rm"));
  return execa(
    process.execPath,
    ["--input-type=module", "-e", script, packageFile("dist/lab/programs/programs.js"), ...names],
    {
      reject: false,
      extendEnv: false,
      env: {
        PATH: tools,
        XDG_CACHE_HOME: cache,
        HOOKLAB_ENVTEST_INDEX: `${origin}/index.yaml`,
        HOOKLAB_KUBERNETES_RELEASES: `${origin}/k8s`,
        HOOKLAB_OPA_RELEASES: `${origin}/opa/`,
        ...env,
      },
    },
  );
}

const contentsOf = (cache) => readdirSync(join(cache, "hooklab"));

function sendPart(response, sent) {
  response.writeHead(200, { "content-length": archive.length }).write(archive.subarray(0, 1e6), sent);
}

beforeAll(async () => {
  await once(server.listen(0, "127.0.0.1"), "listening");
  origin = `http://127.0.0.1:${server.address().port}`;
  archive = await pack(["kube-apiserver", "etcd", "kubectl"]);
  archiveHash = digest("sha512", archive);
});
afterAll(() => server.close());
beforeEach(() => {
  routes = {
    "/index.yaml": indexWith(archiveHash),
    // GitHub sends release downloads on to another host.
    "/release": (response) => response.writeHead(302, { location: "/archive" }).end(),
    "/archive": archive,
  };
});

describe("from the envtest archive", () => {
  it("installs working programs, twice at once, and then needs no network", async () => {
    const waiting = [];
    routes["/archive"] = (response) => {
      if (waiting.push(response) < 2) return;
      for (const each of waiting) each.writeHead(200, { "content-length": archive.length }).end(archive);
    };
    const cache = folderWith();
    const names = ["kube-apiserver", "etcd", "kubectl"];
    const [one, other] = await Promise.all([install(cache, names), install(cache, names)]);
    expect([one.exitCode, other.exitCode]).toEqual([0, 0]);
    expect(other.stdout).toBe(one.stdout);
    expect(one.stderr).toMatch(/█+ (\d+)\/\1 MiB/);
    expect(contentsOf(cache)).toHaveLength(1);

    const paths = JSON.parse(one.stdout);
    expect(readdirSync(dirname(paths.etcd)).sort()).toEqual(names.toSorted());
    expect((await execa(paths["kube-apiserver"], ["--version"])).stdout).toMatch(/^Kubernetes v1\./);
    expect((await execa(paths.etcd, ["--version"])).stdout).toMatch(/^etcd Version/);

    routes = {};
    expect(await install(cache, names)).toMatchObject({ stdout: one.stdout, stderr: "" });
  });

  it.runIf(process.platform === "linux" && findProgram("kube-controller-manager"))(
    "adds the controller manager of the same version",
    async () => {
      routes[MANAGER] = readFileSync(findProgram("kube-controller-manager"));
      routes[`${MANAGER}.sha512`] = digest("sha512", routes[MANAGER]);
      const { stdout } = await install(folderWith(), ["kube-controller-manager"]);
      expect((await execa(JSON.parse(stdout)["kube-controller-manager"], ["--version"])).stdout).toMatch(
        /^Kubernetes v1\./,
      );
    },
  );

  it("installs nothing when the checksum differs, and shows both", async () => {
    routes["/archive"] = archive.subarray(0, 1e6);
    const cache = folderWith();
    const { exitCode, stderr } = await install(cache, ["etcd"]);
    expect(exitCode).toBe(2);
    expect(stderr).toContain(`expected ${archiveHash}\nreceived ${digest("sha512", routes["/archive"])}`);
    expect(contentsOf(cache)).toEqual([]);
  });

  it("installs nothing from a cut download", async () => {
    routes["/archive"] = (response) => sendPart(response, () => response.destroy());
    const cache = folderWith();
    expect((await install(cache, ["etcd"])).stderr).toContain(`Could not download ${origin}/release: `);
    expect(contentsOf(cache)).toEqual([]);
  });

  it("leaves nothing after kill -9 in mid-download", async () => {
    const cache = folderWith();
    routes["/archive"] = (response) => sendPart(response, () => running.kill("SIGKILL"));
    const running = install(cache, ["etcd"]);
    expect((await running).signal).toBe("SIGKILL");
    await expect.poll(() => contentsOf(cache)).toEqual([]);
  });

  it("names a program that the archive lacks", async () => {
    routes["/archive"] = await pack(["etcd"]);
    routes["/index.yaml"] = indexWith(digest("sha512", routes["/archive"]));
    const cache = folderWith();
    expect((await install(cache, ["etcd"])).stderr).toContain("The download holds no kubectl.");
    expect(contentsOf(cache)).toEqual([]);
  });

  it.each([
    [undefined, "the server answered HTTP 404"],
    ["<html>: sign in: first</html>", `does not list ${ARCHIVE}`],
  ])("says so when the index is %s", async (index, message) => {
    routes["/index.yaml"] = index;
    expect((await install(folderWith(), ["etcd"])).stderr).toContain(message);
  });
});

it("installs OPA from its release, checksum first, and in place of an old one on PATH", async () => {
  routes[OPA] = readFileSync(findProgram("opa"));
  routes[`${OPA}.sha256`] = `${"0".repeat(64)}  opa\n`;
  const cache = folderWith();
  expect((await install(cache, ["opa"])).stderr).toContain("does not have its published sha256 checksum");

  routes[`${OPA}.sha256`] = `${digest("sha256", routes[OPA])}  opa\n`;
  const PATH = folderWith({ opa: '#!/bin/sh\necho "Version: 0.70.0"\n' });
  chmodSync(join(PATH, "opa"), 0o755);
  const { stdout, stderr } = await install(cache, ["opa"], { PATH });
  expect(stderr).toContain(`${PATH}/opa is version 0.70.0, and hooklab needs 1.0 or newer.`);
  const { opa } = JSON.parse(stdout);
  expect((await execa(opa, ["eval", "--format=raw", "1 + 1"])).stdout).toBe("2");
});

// The real micromamba does the install that precedes these tests on a fresh machine.
it.runIf(process.platform === "linux" && process.arch === "x64")(
  "asks micromamba for conda-forge alone, and passes on its complaint",
  async () => {
    const PATH = folderWith({ micromamba: '#!/bin/sh\necho "no luck with $*" >&2\nexit 1\n' });
    chmodSync(join(PATH, "micromamba"), 0o755);
    const cache = folderWith();
    const { stderr } = await install(cache, ["opa"], { PATH });
    expect(stderr).toMatch(/no luck with create .* --override-channels -c conda-forge opa=/);
    expect(contentsOf(cache)).toEqual([]);
  },
);
