import { once } from "node:events";
import { createServer } from "node:http";
import { Client } from "ldapts";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import hook from "../../build/token-auth/webhook.js";
import { callHook, tokenReview } from "../../lab/testing/index.js";
import { lacks } from "../support/needs.js";
import { startDirectory } from "./directory.js";
import { startGitHubStandIn } from "./github-stand-in.js";

const check = (token: string) => callHook(hook, tokenReview(token));

describe("github: tokens", () => {
  let github: Awaited<ReturnType<typeof startGitHubStandIn>>;
  beforeAll(async () => {
    github = await startGitHubStandIn();
    vi.stubEnv("GITHUB_API_URL", github.url);
  });
  afterAll(() => github.close());

  test("a good one gives a prefixed user", async () => {
    expect((await check("github:ghp_valid")).user).toEqual({
      username: "github:sample-user",
      uid: "github:583",
    });
  });

  test.each([
    ["github:ghp_revoked", "rejected", "GitHub does not know this token"],
    ["github:ghs_installation", "rejected", "does not stand for a user"],
    ["github:", "rejected", "not the form of a GitHub token"],
    ["github:ghp_valid\r\nx: y", "rejected", "not the form of a GitHub token"],
    ["ghp_valid", "rejected", "starts with neither"],
    ["github:ghp_lockedOut", "failed", "GitHub answered 403"],
    ["github:ghp_outage", "failed", "GitHub answered 502"],
  ])("%j is %s", async (token, decision, message) => {
    expect(await check(token)).toMatchObject({ decision, message: expect.stringContaining(message) });
  });

  test.each(["ghp_primary403", "ghp_primary429", "ghp_secondary", "ghp_retryAfter"])(
    "the rate limit of %s is an error, and GitHub is left alone until it ends",
    async (token) => {
      const limited = { decision: "failed", message: expect.stringContaining("rate limit holds until") };
      expect([await check(`github:${token}`), await check(`github:${token}`)]).toMatchObject([
        limited,
        limited,
      ]);
      expect(github.seen.filter((seen) => seen === token)).toHaveLength(1);
      expect((await check("github:ghp_valid")).decision).toBe("authenticated");
    },
  );

  test("a redirect that loses the token is an error, and not a bad token", async () => {
    const moved = createServer((_, response) =>
      response.writeHead(301, { location: `${github.url}/user` }).end(),
    );
    await once(moved.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => {
      moved.close().closeAllConnections();
      vi.stubEnv("GITHUB_API_URL", github.url);
    });
    vi.stubEnv("GITHUB_API_URL", `http://127.0.0.1:${moved.address().port}`);
    expect(await check("github:ghp_valid")).toMatchObject({
      decision: "failed",
      message: expect.stringContaining("redirects to"),
    });
  });

  test("an unreachable GitHub is an error", async () => {
    github.close();
    expect(await check("github:ghp_valid")).toMatchObject({
      decision: "failed",
      message: expect.stringContaining("cannot reach GitHub"),
    });
  });
});

describe.skipIf(lacks("slapd", "Install OpenLDAP."))("ldap: tokens", () => {
  let directory: Awaited<ReturnType<typeof startDirectory>>;
  beforeAll(async () => {
    directory = await startDirectory();
    vi.stubEnv("LDAP_URL", directory.url);
  });
  afterAll(() => directory.kill());

  test.each([
    ["ldap:dev1:sample-pw-1", "ldap:dev1", ["ldap:developers"]],
    ["ldap:DEV1:sample-pw-1", "ldap:dev1", ["ldap:developers"]],
    ["ldap:ops1:sample:pw:2", "ldap:ops1", ["ldap:system:masters"]],
    ["ldap:qa(*),1:sample-pw-3", "ldap:qa(*),1", ["ldap:developers"]],
  ])("%s is %s in %j", async (token, username, groups) => {
    expect((await check(token)).user).toEqual({ username, groups, uid: expect.any(String) });
  });

  test.each([
    "dev1:wrong",
    "nobody:sample-pw-1",
    "dev*:sample-pw-1",
    "dev1,ou=people:sample-pw-1",
    "dev\\31:sample-pw-1",
    "dev1\0:sample-pw-1",
    "dév1:x",
    ":x",
    "dev1",
  ])("%j is rejected", async (login) => {
    expect((await check(`ldap:${login}`)).decision).toBe("rejected");
  });

  test("an empty password is refused, although the directory would accept it", async () => {
    const client = new Client({ url: directory.url });
    await client.bind("uid=dev1,ou=people,dc=academy,dc=local", "");
    await client.unbind();
    expect((await check("ldap:dev1:")).decision).toBe("rejected");
  });

  test("no password goes to another address without TLS", async () => {
    // This address leads to the same slapd, which has no certificate, and is not one of loopback's.
    vi.stubEnv("LDAP_URL", directory.url.replace("127.0.0.1", "0.0.0.0"));
    onTestFinished(() => void vi.stubEnv("LDAP_URL", directory.url));
    expect(await check("ldap:dev1:sample-pw-1")).toMatchObject({
      decision: "failed",
      message: expect.stringMatching(/StartTLS failed, so no password was sent: \w+Error/),
    });
  });

  test("a malformed LDAP_BASE is not taken for a wrong password", async () => {
    vi.stubEnv("LDAP_BASE", "academy.local");
    onTestFinished(() => void vi.stubEnv("LDAP_BASE", undefined));
    expect((await check("ldap:dev1:sample-pw-1")).message).toContain(
      '"ou=people,academy.local" is not a valid',
    );
  });

  test("slapd ends with its starter, and then a login is an error", async () => {
    directory.kill();
    await expect
      .poll(() => check("ldap:dev1:sample-pw-1"))
      .toMatchObject({
        decision: "failed",
        message: expect.stringContaining("ECONNREFUSED"),
      });
  });
});
