import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { packageFile } from "../../lab/system/package-files.js";
import { readObject } from "../../lab/testing/index.js";
import { folderWith } from "../support/cli.js";
import { startDev } from "../support/dev.js";
import { lacks } from "../support/needs.js";
import { startDirectory } from "./directory.js";
import { startGitHubStandIn } from "./github-stand-in.js";

const EXAMPLES = [
  "memory-limit",
  "resource-limits",
  "volume-injector",
  "token-auth",
  "team-access",
  "crd-conversion",
];
const lacksSlapd = lacks("slapd", "Install OpenLDAP.");

let dev: Awaited<ReturnType<typeof startDev>>;
let directory: Awaited<ReturnType<typeof startDirectory>> | undefined;
let github: Awaited<ReturnType<typeof startGitHubStandIn>>;

beforeAll(async () => {
  directory = lacksSlapd ? undefined : await startDirectory();
  github = await startGitHubStandIn();
  const env = { LDAP_URL: directory?.url, GITHUB_API_URL: github.url };
  dev = await startDev(
    folderWith(),
    EXAMPLES.map((name) => packageFile("build", name)),
    env,
  );
});

afterAll(async () => {
  directory?.kill();
  github.close();
  await dev.stop();
});

const example = (folder, name) => readObject(packageFile("build", folder, "examples", `${name}.yaml`));
const kubectl = (line: string, input?: object) => dev.kubectl(line.split(" "), JSON.stringify(input));
const apply = (object) => kubectl("apply -f - -o json", object);
async function stored(object) {
  const { stdout, stderr } = await apply(object);
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}
const callsAbout = (name) => dev.events.filter((event) => event.event === "call" && event.name === name);

test("each example manifest gets the verdict that its comment promises", async () => {
  const { examples } = await dev.waitFor("examples");
  expect(Object.fromEntries(examples.map(({ name, verdict }) => [name, verdict]))).toEqual({
    nolimit: "denied",
    withlimit: "allowed",
    elsewhere: "not-called",
    compliant: "allowed",
    "non-compliant": "denied",
    knative: "patched",
    "host-path": "denied",
    malformed: "denied",
    hello: "patched",
    plain: "not-called",
    "ldap-login": lacksSlapd ? expect.any(String) : "allowed",
    "unknown-scheme": "denied",
    "own-pods": "allowed",
    "other-secrets": "denied",
    "other-configmaps": "allowed",
    v1: "not-called",
    v2: "allowed",
  });
});

describe("memory-limit", () => {
  test("refuses nolimit, creates withlimit, and is not asked about elsewhere", async () => {
    expect((await apply(example("memory-limit", "nolimit"))).stderr).toContain(
      'admission webhook "memlimit.academy.local" denied the request: container "app" has no memory limit',
    );
    await stored(example("memory-limit", "withlimit"));
    await stored(example("memory-limit", "elsewhere"));
    const { stdout } = await dev.run(["calls", "--hook", "memlimit.academy.local"]);
    expect(stdout).toMatch(/tenant\/nolimit {2}denied.*\n.*tenant\/withlimit {2}allowed[^\n]*$/);
  });

  test("checks init containers too", async () => {
    const pod = example("memory-limit", "withlimit");
    pod.metadata.name = "with-init";
    pod.spec.initContainers = [{ name: "prepare", image: "busybox" }];
    expect((await apply(pod)).stderr).toMatch(/denied the request: container "prepare" has no memory limit$/);
  });
});

describe("resource-limits", () => {
  test("names the kind, the name, and every container and field", async () => {
    const set = { ...example("resource-limits", "non-compliant"), kind: "StatefulSet" };
    const cpuOnly = { requests: { cpu: "1", memory: "1Mi" }, limits: { cpu: "1" } };
    set.spec.template.spec.initContainers = [{ name: "prepare", image: "busybox", resources: cpuOnly }];
    expect((await apply(set)).stderr).toContain(
      'StatefulSet "nginx-non-compliant": container "prepare" lacks resources.limits.memory; ' +
        'container "nginx" lacks resources.requests.memory, resources.limits.cpu, resources.limits.memory',
    );
  });

  test("admits a compliant Deployment, and refuses an update that breaks it", async () => {
    const deployment = example("resource-limits", "compliant");
    await stored(deployment);
    delete deployment.spec.template.spec.containers[0].resources.limits.cpu;
    expect((await apply(deployment)).stderr).toContain(
      'Deployment "nginx-compliant": container "nginx" lacks resources.limits.cpu',
    );
  });

  test("exempts kube-system, cert-manager and its own namespace", async () => {
    const items = ["kube-system", "cert-manager", "resource-limits"].map((namespace) => ({
      ...example("resource-limits", "non-compliant"),
      metadata: { name: "exempt", namespace },
    }));
    expect((await stored({ apiVersion: "v1", kind: "List", items })).items).toHaveLength(3);
    expect(callsAbout("exempt")).toEqual([]);
  });
});

describe("volume-injector", () => {
  test("mounts the volumes in every container, and accepts its own output with the apiserver's defaults", async () => {
    const pod = example("volume-injector", "knative");
    const volumes = [
      { name: "shared", configMap: { name: "hello" } },
      { name: "scratch", emptyDir: { sizeLimit: "0.5Gi" } },
    ];
    pod.metadata.annotations["volumes.academy.local/volumes"] = JSON.stringify(volumes);
    const { metadata, spec } = await stored(pod);
    expect(metadata.labels["volumes.academy.local/injected"]).toBe("true");
    expect(spec.volumes).toMatchObject([
      { configMap: { defaultMode: 420 } },
      { emptyDir: { sizeLimit: "512Mi" } },
    ]);
    const mounts = [{ name: "shared", mountPath: "/mnt/shared", readOnly: true }];
    expect(spec.containers.map(({ volumeMounts }) => volumeMounts)).toEqual([mounts, mounts]);

    await stored({ ...pod, metadata: { ...pod.metadata, labels: metadata.labels, name: "again" }, spec });
    expect(callsAbout("again")).toMatchObject([{ decision: "allowed" }]);
  });

  test("refuses hostPath in words that reach kubectl", async () => {
    expect((await apply(example("volume-injector", "host-path"))).stderr).toContain(
      'volume "shared" is a hostPath',
    );
  });

  test("greets a Pod labelled hello=true, and leaves others alone", async () => {
    const { metadata, spec } = await stored(example("volume-injector", "hello"));
    expect(metadata.labels).toEqual({ hello: "true", "hello-added": "OK" });
    expect(spec.volumes).toMatchObject([{ name: "hello", configMap: { name: "hello" } }]);
    expect(spec.containers[0].volumeMounts).toEqual([{ name: "hello", mountPath: "/etc/config" }]);

    const elsewhere = example("volume-injector", "knative");
    elsewhere.metadata.namespace = "default";
    for (const pod of [example("volume-injector", "plain"), elsewhere])
      expect((await stored(pod)).spec.volumes).toBeUndefined();
  });
});

describe("token-auth", () => {
  test("kubectl auth whoami knows a GitHub user", async () => {
    expect((await kubectl("--token github:ghp_valid auth whoami")).stdout).toContain("github:sample-user");
  });

  test("the client gets a bare 401, and the lab has the cause", async () => {
    const { stderr } = await kubectl("--token github:ghp_primary403 get --raw /api");
    expect(stderr).toContain("Unauthorized");
    expect(stderr).not.toContain("rate limit");
    await dev.waitFor(
      "call",
      ({ decision, message }) => decision === "failed" && message.includes("rate limit"),
    );
  });

  test.skipIf(lacksSlapd)(
    "RBAC follows the directory's groups, and its system:masters has no power",
    async () => {
      expect((await kubectl("--token ldap:dev1:sample-pw-1 auth whoami")).stdout).toMatch(
        /ldap:dev1.*ldap:developers/s,
      );
      expect((await kubectl("--token ldap:dev1:sample-pw-1 -n apps get pods")).exitCode).toBe(0);
      expect((await kubectl("--token ldap:ops1:sample:pw:2 -n apps get pods")).stderr).toContain(
        'User "ldap:ops1" cannot list',
      );
      expect((await kubectl("--token ldap:dev1: get --raw /api")).stderr).toContain("Unauthorized");
    },
  );
});

test.each([
  ["-n team-red get secrets", "No resources found"],
  ["-n team-red get roles", "Forbidden"],
  ["-n team-blue get secrets", "the Secrets in team-blue are for team blue alone"],
  ["get secrets -A", "include other teams' Secrets"],
  ["-n team-blue get configmaps -l none", "No resources found"],
  ["-n team-blue get pods", "Forbidden"],
])("team-access: %s", async (line, outcome) => {
  expect((await kubectl(`--as red-1 --as-group team:red ${line}`)).stderr).toContain(outcome);
});

describe("crd-conversion", () => {
  const read = (version, name) => kubectl(`get backends.${version}.academy.local ${name} -o json`);

  test("v2 is read as v1, written back as v1, and is still the same in v2", async () => {
    await kubectl("create -f -", example("crd-conversion", "v2"));
    const old = JSON.parse((await read("v1", "database")).stdout);
    expect(old.spec).toEqual({ address: "db.example.com:5432" });
    expect((await kubectl("replace -f -", old)).exitCode).toBe(0);
    const again = JSON.parse((await read("v2", "database")).stdout);
    expect(again.spec).toEqual({ host: "db.example.com", port: 5432, tls: true });
    expect(again.metadata.annotations).toBeUndefined();
  });

  test("an IPv6 address and a 64-bit integer come through exactly", async () => {
    const backend = { ...example("crd-conversion", "v1"), spec: { address: "[::1]:80", maxBytes: "N" } };
    await dev.kubectl(["create", "-f", "-"], JSON.stringify(backend).replace('"N"', "9007199254740993"));
    const { stdout } = await read("v2", "cache");
    expect(JSON.parse(stdout).spec).toMatchObject({ host: "[::1]", port: 80 });
    expect(stdout).toContain('"maxBytes": 9007199254740993');
  });
});

test("replaying all of the above against the same code changes nothing", async () => {
  const { stdout, exitCode } = await dev.run([
    "replay",
    "--json",
    ...EXAMPLES.map((name) => packageFile("build", name)),
  ]);
  const summary = JSON.parse(stdout.split("\n").at(-1));
  expect(summary).toMatchObject({ changed: 0, reworded: 0, skipped: 0 });
  expect(summary.same).toBeGreaterThan(20);
  expect(exitCode).toBe(0);
});
