// Go is the judge here: real kubectl calls a server that presents each certificate.
import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:https";
import { join } from "node:path";
import { execa } from "execa";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { findProgram } from "../../lab/programs/programs.js";
import { createAuthority } from "../../pki/authority.js";
import { DAY_MS } from "../../pki/certificate.js";
import { summarizeCertificate } from "../../pki/inspect.js";
import { issueCertificate } from "../../pki/issue.js";
import { parseCertificates } from "../../pki/pem.js";
import { findCertificateProblems } from "../../pki/verify.js";
import { folderWith } from "../support/cli.js";
import { lacksOpenSsl } from "../support/needs.js";

const authority = await createAuthority();
const inDays = (days) => new Date(Date.now() + days * DAY_MS);
const issue = (options, issuer = authority) => issueCertificate(issuer, { hosts: ["hook.test"], ...options });

/** What Go and hooklab each say of a server with this leaf. */
async function verdicts(leaf, { host = "hook.test", root = authority } = {}) {
  const server = createServer(leaf, (_request, response) => response.end("accepted")).listen(0, "127.0.0.1");
  await once(server, "listening");
  const home = folderWith({ "ca.crt": root.cert });
  const { all } = await execa(
    findProgram("kubectl"),
    [
      "--kubeconfig=/dev/null",
      `--server=https://127.0.0.1:${server.address().port}`,
      `--tls-server-name=${host}`,
      `--certificate-authority=${join(home, "ca.crt")}`,
      ...["--token=unused", "get", "--raw=/"],
    ],
    { reject: false, all: true, env: { HOME: home } },
  );
  server.close();
  const problems = findCertificateProblems(parseCertificates(leaf.cert), {
    host,
    roots: parseCertificates(root.cert),
  });
  return { go: all, ours: problems.map(({ code }) => code) };
}

const ACCEPTED = { go: "accepted", ours: [] };
const LONG_NAME = `${"a".repeat(63)}.${"b".repeat(63)}.${"c".repeat(63)}.${"d".repeat(61)}`;

describe("Go accepts", () => {
  it.each(["000001aa", "0080aa", "7fffff", "80", "ff".repeat(16)])("a serial of 0x%s", async (hex) => {
    const serial = BigInt(`0x${hex}`);
    const root = await createAuthority({ serial });
    expect(await verdicts(await issue({ serial }, root), { root })).toEqual(ACCEPTED);
  });

  it.each([
    ["an underscore", "my_hook.test", "my_hook.test"],
    ["a name of 253 characters", LONG_NAME, LONG_NAME],
    ["IPv4", "https://10.0.0.5:8443/x", "10.0.0.5"],
    ["IPv6", "https://[fd00::a:0:7]/", "fd00:0:0:0:0:a:0:7"],
    ["IPv6 loopback", "::1", "::1"],
    ["IPv4 written as IPv6", "::ffff:10.0.0.5", "10.0.0.5"],
    ["a wildcard", "*.hooks.test", "A.hooks.test"],
  ])("%s", async (_case, target, host) => {
    expect(await verdicts(await issue({ hosts: [target] }), { host })).toEqual(ACCEPTED);
  });

  it("names outside ASCII, and dates after 2049", async () => {
    const root = await createAuthority({ commonName: "Zoë_& co *", notAfter: new Date("2060-01-01") });
    const leaf = await issue({ commonName: "钩子_@", notAfter: new Date("2050-01-01") }, root);
    expect(await verdicts(leaf, { root })).toEqual(ACCEPTED);
  });

  it("a chain through an intermediate", async () => {
    const intermediate = await createAuthority({ issuer: authority });
    const leaf = await issue({}, intermediate);
    expect(await verdicts({ ...leaf, cert: leaf.cert + intermediate.cert })).toEqual(ACCEPTED);
  });
});

describe("inspection refuses what Go refuses, for the same first reason", () => {
  it.each([
    ["expired", { notAfter: inDays(-1), hosts: ["other.test"] }, "has expired"],
    ["not-yet-valid", { notBefore: inDays(1) }, "is before"],
    ["no-san", { hosts: [], commonName: "hook.test" }, "legacy Common Name"],
    ["wrong-host", { hosts: ["other.test"] }, "valid for other.test, not hook.test"],
    ["wrong-host", { hosts: ["*.hook.test"] }, "valid for *.hook.test, not hook.test"],
    ["wrong-usage", { usages: ["client"] }, "incompatible key usage"],
  ])("%s", async (code, options, words) => {
    const { go, ours } = await verdicts(await issue(options));
    expect(go).toContain(words);
    expect(ours[0]).toBe(code);
  });

  it("another CA of the same name, or a missing intermediate", async () => {
    const root = await createAuthority({ commonName: "Twin" });
    for (const issuer of [
      await createAuthority({ commonName: "Twin" }),
      await createAuthority({ issuer: root }),
    ]) {
      expect(await verdicts(await issue({}, issuer), { root })).toEqual({
        go: expect.stringContaining("unknown authority"),
        ours: ["unknown-authority"],
      });
    }
  });

  it.skipIf(lacksOpenSsl())("a negative serial, which hooklab cannot issue", async () => {
    const { key } = await issue({});
    const { stdout: cert } = await execa({
      cwd: folderWith({ key }),
    })`openssl req -x509 -key key -set_serial -5 -subj /CN=x -addext subjectAltName=DNS:hook.test`;
    const { go, ours } = await verdicts({ cert, key });
    expect(go).toContain("negative serial number");
    expect(ours[0]).toBe("negative-serial");
  });

  it("an expired CA", async () => {
    const root = await createAuthority({ notAfter: inDays(-1) });
    expect(await verdicts(await issue({}, root), { root })).toEqual({
      go: expect.stringContaining("has expired"),
      ours: ["authority-expired"],
    });
  });
});

it("reads back any serial and address that it wrote", async () => {
  const property = fc.asyncProperty(fc.bigInt(1n, 2n ** 128n), fc.ipV6(), async (serial, address) => {
    const certificate = new X509Certificate((await issue({ serial, hosts: [address] })).cert);
    expect(BigInt(`0x${summarizeCertificate(certificate).serial}`)).toBe(serial);
    expect(certificate.checkIP(address)).toBe(address);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});
