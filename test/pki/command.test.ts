import { once } from "node:events";
import { existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { parseYaml } from "../../lab/manifests/yaml.js";
import { describeMissing, findProgram } from "../../lab/programs/programs.js";
import { createAuthority } from "../../pki/authority.js";
import { issueCertificate } from "../../pki/issue.js";
import { folderWith, hooklab, save } from "../support/cli.js";
import { copyOfExample, startDev } from "../support/dev.js";
import { skipsUnless } from "../support/needs.js";

async function pki(cwd, ...args) {
  const run = await hooklab(["pki", ...args, "--json"], { cwd });
  return { ...run, ...JSON.parse(run.stdout) };
}

it("issues for URLs and a Service in a fresh folder, and keeps a leaf that still fits", async () => {
  const cwd = folderWith();
  const args = ["issue", "https://[::1]:8443/x", "--host=10.0.0.5", "--service=hook.team"];
  const { certificate, files } = await pki(cwd, ...args);
  expect(certificate).toMatchObject({
    dnsNames: ["hook.team.svc", "hook.team.svc.cluster.local"],
    ipAddresses: ["::1", "10.0.0.5"],
    usages: ["server"],
  });
  const modes = files.map(
    (file) =>
      `${file.replace(`${cwd}/.hooklab/pki/`, "")} ${statSync(file).mode & 0o077 ? "public" : "private"}`,
  );
  expect(modes).toEqual(expect.arrayContaining(["tls.key private", "hook.team.secret.yaml private"]));
  expect((await pki(cwd, ...args)).certificate).toEqual(certificate);
  expect((await pki(cwd, ...args, "--force")).certificate.serial).not.toBe(certificate.serial);

  expect(await pki(cwd, "inspect", "--host=hook.team.svc")).toMatchObject({ exitCode: 0, problems: [] });
  expect(await pki(cwd, "inspect", "--host=hook.other.svc")).toMatchObject({
    exitCode: 1,
    problems: [{ code: "wrong-host" }],
  });
});

it("does not replace a certificate from elsewhere unless told to", async () => {
  const { cert, key } = await issueCertificate(await createAuthority(), { hosts: ["bought.example"] });
  const cwd = folderWith({ "tls.crt": cert, "tls.key": key });
  expect((await pki(cwd, "issue", "localhost", "--dir=.")).message).toContain(
    "tls.crt was not issued by hooklab",
  );
  expect(readFileSync(join(cwd, "tls.crt"), "utf8")).toBe(cert);
  expect((await pki(cwd, "issue", "localhost", "--dir=.", "--force")).exitCode).toBe(0);
  expect((await pki(cwd, "issue", "other.test", "--dir=.")).certificate.dnsNames).toEqual(["other.test"]);
});

it("guards its default folder too, but replaces its own leaf once the CA is deleted", async () => {
  const bought = await issueCertificate(await createAuthority({ commonName: "shop" }), { hosts: ["a.test"] });
  const cwd = folderWith();
  const [cert, , ca] = (await pki(cwd, "issue", "localhost")).files;
  for (const file of [ca, ca.replace(/crt$/, "key")]) rmSync(file);
  expect((await pki(cwd, "issue", "localhost")).exitCode).toBe(0);
  save(cert, bought.cert);
  expect((await pki(cwd, "issue", "localhost")).message).toContain("tls.crt was not issued by hooklab");
});

it("finds the stale leaf behind a new caBundle, and keeps names as text", async () => {
  const old = await issueCertificate(await createAuthority({ commonName: "old\u001b[2J" }), {
    hosts: ["localhost"],
  });
  const cwd = folderWith({
    "tls.crt": old.cert,
    "ca.crt": (await createAuthority({ commonName: "new" })).cert,
  });
  const { exitCode, stdout } = await hooklab(["pki", "inspect", "."], { cwd });
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/chain ends at CN=old.*, but the bundle trusts CN=new\./);
  expect(stdout).not.toContain("\u001b");
});

it.each([
  [["issue"], "Nothing to issue a certificate for."],
  [["issue", "two words"], '"two words" is not a host name'],
  [["issue", "--service=a.b", "--namespace=c"], "does not name one Service"],
  [["issue", "hook", "-n", "team"], "--namespace has no use without --service."],
  [["issue", "hook", "--via-csr", "--dir=."], ". holds a CA of its own"],
  [["inspect"], "There is no .hooklab/pki here."],
  [["inspect", "notes.txt"], "notes.txt holds no PEM certificate."],
  [["inspect", "secret.yaml"], "secret.yaml holds no PEM certificate."],
  [["inspect", "cut.crt"], "cut.crt holds a certificate that is cut short or damaged."],
])("refuses %j", async (args, message) => {
  const cwd = folderWith({
    "secret.yaml": `data:\n  some: ${btoa((await createAuthority()).cert)}\n`,
    "ca.crt": "mine",
    "notes.txt": "hello",
    "cut.crt": "-----BEGIN CERTIFICATE-----\nMIIB",
  });
  expect(await pki(cwd, ...args)).toMatchObject({ exitCode: 2, message: expect.stringContaining(message) });
  expect(existsSync(join(cwd, ".hooklab"))).toBe(false);
});

const MANAGER = "kube-controller-manager";
describe.skipIf(skipsUnless(Boolean(findProgram(MANAGER)), describeMissing(MANAGER)))("--via-csr", () => {
  let dev: Awaited<ReturnType<typeof startDev>>;
  beforeAll(async () => {
    dev = await startDev(copyOfExample("memory-limit"));
  });
  afterAll(() => dev.stop());

  it("has the cluster sign a certificate for the Service, and leaves no request behind", async () => {
    const { certificate, files } = await pki(
      dev.cwd,
      "issue",
      "--service=hook",
      "-n",
      "default",
      "10.0.0.5",
      "--via-csr",
      "--days=2",
    );
    expect(certificate).toMatchObject({
      subject: "O=system:nodes, CN=system:node:hooklab-webhook",
      ipAddresses: ["10.0.0.5"],
      usages: ["server"],
    });
    expect(Math.round((Date.parse(certificate.notAfter) - Date.now()) / 3_600_000)).toBe(48);
    expect(await pki(dev.cwd, "inspect", files[0], "--host=hook.default.svc")).toMatchObject({
      ca: files[2],
      problems: [],
    });
    expect((await dev.kubectl(["create", "-f", files.at(-1)])).stdout).toBe("secret/hook-tls created");
    expect((await dev.kubectl(["get", "csr", "-o", "name"])).stdout).toBe("");
  });

  it("on a named context, waits for someone who may approve", async () => {
    await dev.kubectl(["create", "clusterrole", "asker", "--verb=create,get,delete", "--resource=csr"]);
    await dev.kubectl(["create", "serviceaccount", "asker"]);
    await dev.kubectl([
      "create",
      "clusterrolebinding",
      "asker",
      "--clusterrole=asker",
      "--serviceaccount=default:asker",
    ]);
    const [{ value: config }] = parseYaml(readFileSync(dev.ready.kubeconfig, "utf8"), "kubeconfig");
    config.users[0].user = { token: (await dev.kubectl(["create", "token", "asker"])).stdout };
    const cwd = folderWith({ config: JSON.stringify(config) });
    const issuing = hooklab(
      ["pki", "issue", "hook.test", "--via-csr", `--context=${config["current-context"]}`],
      {
        cwd,
        env: { KUBECONFIG: join(cwd, "config") },
      },
    );
    const [notice] = await once(issuing.stderr, "data");
    await dev.kubectl(/Waiting for: kubectl (.*)/.exec(notice)[1].split(" "));
    expect((await issuing).exitCode).toBe(0);
    expect((await pki(cwd, "inspect", ".hooklab/pki/cluster", "--host=hook.test")).problems).toEqual([]);
  });

  it("passes on a signer's refusal", async () => {
    const { exitCode, message } = await pki(
      dev.cwd,
      "issue",
      "localhost",
      "--signer=kubernetes.io/kube-apiserver-client",
    );
    expect([exitCode, message]).toEqual([
      2,
      expect.stringContaining("invalid usage for client certificate: server auth"),
    ]);
  });
});
