import { describe, expect, it } from "vitest";
import { hostOf, serviceHosts } from "../../pki/hosts.js";

describe("hostOf", () => {
  it.each([
    ["https://Hook.Example.com:8443/validate", "hook.example.com"],
    ["hook.example.com:443", "hook.example.com"],
    ["hook.example.com.", "hook.example.com"],
    ["127.0.0.1", "127.0.0.1"],
    ["https://10.0.0.5/x", "10.0.0.5"],
    ["::1", "::1"],
    ["[::1]:8443", "::1"],
    ["https://[FD00:0:0:0:0:0:0:7]:8443/", "fd00::7"],
    ["my_hook.local", "my_hook.local"],
    ["*.example.com", "*.example.com"],
    ["bücher.example", "xn--bcher-kva.example"],
  ])("reads %s as %s", (target, host) => {
    expect(hostOf(target)).toBe(host);
  });

  it.each([
    "",
    "two words",
    "a..b",
    "a,b",
    "a.*.b",
    "10.1",
    "10.0.0.010",
    "10.0.0.0/24",
    "256.0.0.1",
    "a\nb",
    "me@example.com",
    `${"a".repeat(64)}.x`,
  ])("refuses %j", (target) => {
    expect(() => hostOf(target)).toThrow("is not a host name, an IP address or a URL");
  });
});

describe("serviceHosts", () => {
  it("gives the name that the apiserver checks, and the full one", () => {
    expect(serviceHosts("hook", "team")).toEqual(["hook.team.svc", "hook.team.svc.cluster.local"]);
  });

  it("refuses what Kubernetes would", () => {
    expect(() => serviceHosts("My_Hook", "team")).toThrow('"My_Hook" cannot name a Service');
  });
});
