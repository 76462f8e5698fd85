import { X509Certificate } from "node:crypto";
import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { describe, expect, it } from "vitest";
import { createAuthority, ensureAuthority } from "../../pki/authority.js";
import { DAY_MS } from "../../pki/certificate.js";
import { issueCertificate } from "../../pki/issue.js";
import { parseCertificates } from "../../pki/pem.js";
import { ensureLabCertificate, ensureServingCertificate, saveServingCertificate } from "../../pki/serving.js";
import { findCertificateProblems } from "../../pki/verify.js";
import { folderWith, hooklab, save } from "../support/cli.js";
import { lacksOpenSsl } from "../support/needs.js";

const problemsOf = (leaf, authority, host?) =>
  findCertificateProblems(parseCertificates(leaf.cert), { roots: parseCertificates(authority.cert), host });

describe("the CA on disk", () => {
  it("is made once and kept, with a private key file", async () => {
    const folder = join(folderWith(), "not", "there", "yet");
    const authority = await ensureAuthority(folder);
    expect(await ensureAuthority(folder)).toEqual(authority);
    expect(readdirSync(folder).sort()).toEqual(["ca.b64", "ca.crt", "ca.key"]);
    expect(atob(readFileSync(join(folder, "ca.b64"), "utf8"))).toBe(authority.cert);
    expect(statSync(join(folder, "ca.key")).mode & 0o777).toBe(0o600);
  });

  it("is one CA when several processes start at once", async () => {
    const cwd = folderWith();
    const runs = await Promise.all([1, 2, 3, 4].map(() => hooklab(["pki", "init", "--json"], { cwd })));
    const kept = new X509Certificate(readFileSync(join(cwd, ".hooklab/pki/ca.crt")));
    expect(runs.map((run) => JSON.parse(run.stdout).certificate.fingerprint)).toEqual(
      Array(4).fill(kept.fingerprint256),
    );
  });

  it("still vouches for old leaves after ca.crt alone was lost", async () => {
    const folder = folderWith();
    const leaf = await issueCertificate(await ensureAuthority(folder), { hosts: ["localhost"] });
    rmSync(join(folder, "ca.crt"));
    expect(problemsOf(leaf, await ensureAuthority(folder))).toEqual([]);
  });

  it("reports each kind of damage and changes nothing", async () => {
    const [good, other] = [await createAuthority(), await createAuthority()];
    const expired = await createAuthority({ notAfter: new Date(Date.now() - DAY_MS) });
    const leaf = await issueCertificate(good, { hosts: ["localhost"] });
    const cases = [
      [{ "ca.crt": good.cert }, "ca.key is missing"],
      [{ "ca.crt": good.cert, "ca.key": "" }, "ca.key is not an unencrypted PEM private key"],
      [{ "ca.crt": good.cert.slice(0, 200), "ca.key": good.key }, "ca.crt is not a PEM certificate"],
      [{ "ca.crt": good.cert, "ca.key": other.key }, "ca.key is not the key of"],
      [{ "ca.crt": leaf.cert, "ca.key": leaf.key }, "not the certificate of a CA"],
      [{ "ca.crt": expired.cert, "ca.key": expired.key }, "ca.crt expired on"],
    ];
    for (const [files, message] of cases) {
      const folder = folderWith(files);
      await expect(ensureAuthority(folder)).rejects.toThrow(message);
      const after = readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]);
      expect(Object.fromEntries(after)).toEqual(files);
    }
  });

  it.skipIf(lacksOpenSsl()).each(["rsa:2048", "ed25519"])("may be the user's own %s CA", async (type) => {
    const cwd = folderWith();
    execaSync({
      cwd,
    })`openssl req -x509 -newkey ${type} -nodes -keyout ca.key -out ca.crt -subj /C=NL/CN=Own`;
    await ensureServingCertificate(cwd, await ensureAuthority(cwd), ["localhost"]);
    expect(execaSync({ cwd })`openssl verify -purpose sslserver -CAfile ca.crt tls.crt`.stdout).toBe(
      "tls.crt: OK",
    );
  });
});

describe("the serving certificate on disk", async () => {
  const authority = await createAuthority();

  it("is kept while the hosts are the same, in any order or spelling", async () => {
    const folder = folderWith();
    const first = await ensureServingCertificate(folder, authority, ["localhost", "::1"]);
    expect(await ensureServingCertificate(folder, authority, ["https://[0::1]:1/", "LOCALHOST"])).toEqual(
      first,
    );
    expect(statSync(join(folder, "tls.key")).mode & 0o777).toBe(0o600);
  });

  it.each([
    ["other hosts", async () => issueCertificate(authority, { hosts: ["localhost", "old.example"] })],
    ["another CA", async () => issueCertificate(await createAuthority(), { hosts: ["localhost"] })],
    [
      "29 days left",
      () =>
        issueCertificate(authority, { hosts: ["localhost"], notAfter: new Date(Date.now() + 29 * DAY_MS) }),
    ],
    [
      "a wrong key",
      async () => ({
        ...(await issueCertificate(authority, { hosts: ["localhost"] })),
        key: (await createAuthority()).key,
      }),
    ],
    ["damage", async () => ({ cert: "x", key: "y" })],
  ])("is issued anew after %s", async (_case, makeOld) => {
    const folder = folderWith();
    const old = await makeOld();
    saveServingCertificate(folder, old);
    const leaf = await ensureServingCertificate(folder, authority, ["localhost"]);
    expect(leaf.cert).not.toBe(old.cert);
    expect(problemsOf(leaf, authority, "localhost")).toEqual([]);
    expect(await ensureServingCertificate(folder, authority, ["localhost"])).toEqual(leaf);
  });

  it("never shares a key between two Services", async () => {
    const folder = folderWith();
    const first = await ensureServingCertificate(folder, authority, ["a.red.svc"]);
    expect((await ensureServingCertificate(folder, authority, ["b.blue.svc"])).key).not.toBe(first.key);
  });

  it("survives an editor's CRLF and byte-order mark", async () => {
    const folder = folderWith();
    const leaf = await ensureServingCertificate(folder, authority, ["localhost"]);
    save(join(folder, "tls.crt"), `\ufeff${leaf.cert.replaceAll("\n", "\r\n")}`);
    save(join(folder, "tls.key"), `\ufeff${leaf.key.replaceAll("\n", "\r\n")}`);
    expect((await ensureServingCertificate(folder, authority, ["localhost"])).cert).toBe(leaf.cert);
  });
});

it("lets a lab save and replace its own leaf, but never the user's", async () => {
  const folder = folderWith();
  const authority = await createAuthority();
  const saved = () => ({
    cert: readFileSync(join(folder, "tls.crt"), "utf8"),
    key: readFileSync(join(folder, "tls.key"), "utf8"),
  });
  for (const host of ["a.test", "b.test"])
    expect(await ensureLabCertificate(folder, authority, [host])).toEqual(saved());

  const users = await ensureServingCertificate(folder, authority, ["b.test"]);
  const labs = await ensureLabCertificate(folder, authority, ["c.test"]);
  expect(new X509Certificate(labs.cert).subjectAltName).toBe("DNS:c.test");
  expect(saved()).toEqual(users);
});
