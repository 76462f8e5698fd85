import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { applyManifests, createObject } from "../../lab/cluster/apply.js";
import { ClusterClient } from "../../lab/cluster/client.js";
import { connectionFor } from "../../lab/cluster/kubeconfig.js";
import { configurationsPath } from "../../lab/registration/configurations.js";
import { packageFile } from "../../lab/system/package-files.js";
import { folderWith, hooklab } from "../support/cli.js";
import { startDev } from "../support/dev.js";
import { lacks, skipsUnless } from "../support/needs.js";

const NAMESPACE = `hooklab${process.pid}`;
// From the range that is reserved for network tests.
const SUBNET = `198.18.${process.pid % 250}`;
const [WORKSTATION, CLUSTER] = [`${SUBNET}.1`, `${SUBNET}.2`];
const DENY_ALL = `import { deny, validating } from "hooklab";
export default validating({ name: "no.example.com", resources: ["configmaps", "priorityclasses"], handle: () => deny("no") });`;

const cannotRun =
  lacks("ip", "Install iproute2 (Linux only).") ||
  skipsUnless(process.getuid() === 0, "Making a network namespace needs root.");

describe.skipIf(cannotRun)("a cluster that is not the lab's own, in a network namespace", () => {
  let plane: ReturnType<typeof spawn>;
  let cluster: ClusterClient;
  let apiserverPort: string;
  let env: { KUBECONFIG: string };
  const ip = (command: string) => execa("ip", command.split(" "));
  const optedIn = { "hooklab/opt-in": "true" };
  const admits = async (object, headers = {}) =>
    (await createObject(cluster, object, { dryRun: true, headers })).ok;
  const configMap = (namespace: string) => ({
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: "a", namespace },
  });
  const priorityClass = (labels = {}) => ({
    apiVersion: "scheduling.k8s.io/v1",
    kind: "PriorityClass",
    metadata: { name: "a", labels },
    value: 1,
  });
  const registered = async () => {
    const lists = await Promise.all(
      ["mutating", "validating"].map((kind) => cluster.expect("GET", configurationsPath(kind))),
    );
    return lists.flatMap(({ items }) => items);
  };
  const project = () =>
    folderWith({ "webhook.ts": DENY_ALL, "setup.yaml": JSON.stringify(configMap("default")) });

  beforeAll(async () => {
    await ip(`netns add ${NAMESPACE}`);
    await ip(`link add hl${process.pid} type veth peer name eth0 netns ${NAMESPACE}`);
    await ip(`addr add ${WORKSTATION}/30 dev hl${process.pid}`);
    await ip(`link set hl${process.pid} up`);
    for (const command of [`addr add ${CLUSTER}/30 dev eth0`, "link set eth0 up", "link set lo up"])
      await ip(`-n ${NAMESPACE} ${command}`);
    mkdirSync(`/etc/netns/${NAMESPACE}`, { recursive: true });
    writeFileSync(`/etc/netns/${NAMESPACE}/hosts`, `127.0.0.1 localhost\n${WORKSTATION} workstation.test\n`);
    writeFileSync(`/etc/netns/${NAMESPACE}/resolv.conf`, "nameserver 127.0.0.1\n");

    const script = packageFile("test/registration/cluster-in-namespace.ts");
    plane = spawn("ip", ["netns", "exec", NAMESPACE, process.execPath, "--import", "tsx", script], {
      stdio: ["pipe", "pipe", "inherit"],
    });
    const access = JSON.parse((await once(plane.stdout, "data"))[0]);
    apiserverPort = new URL(access.server).port;
    const server = `https://${CLUSTER}:${apiserverPort}`;
    cluster = new ClusterClient({
      ...connectionFor({ ...access, server }),
      tls: { ca: access.ca, servername: "localhost" },
    });
    const kubeconfig = {
      apiVersion: "v1",
      kind: "Config",
      clusters: [
        {
          name: "c",
          cluster: { server, "tls-server-name": "localhost", "certificate-authority-data": btoa(access.ca) },
        },
      ],
      users: [
        { name: "u", user: { token: access.token } },
        { name: "bystander", user: { token: "another-clusters-token" } },
      ],
      contexts: [{ name: "shared", context: { cluster: "c", user: "u" } }],
    };
    env = { KUBECONFIG: join(folderWith({ config: JSON.stringify(kubeconfig) }), "config") };
    const namespaces = [
      ["in", optedIn],
      ["out", {}],
      ["kube-system", optedIn],
    ];
    await applyManifests(
      cluster,
      namespaces.map(([name, labels]) => ({
        file: "",
        line: 1,
        object: { apiVersion: "v1", kind: "Namespace", metadata: { name, labels } },
      })),
    );
  });

  afterAll(async () => {
    cluster?.close();
    plane?.stdin.end();
    if (plane) await once(plane, "exit");
    await ip(`netns delete ${NAMESPACE}`);
    rmSync(`/etc/netns/${NAMESPACE}`, { recursive: true });
  });

  test("hooks reach only what opted in, by DNS name, and go after kill -9", async () => {
    const before = readFileSync(env.KUBECONFIG, "utf8");
    const dev = await startDev(project(), ["--context", "shared", "--host", "workstation.test"], env);
    expect(dev.ready.url).toMatch(/^https:\/\/workstation\.test:/);
    expect((await execa("ss", ["-Hltn", `sport = ${new URL(dev.ready.url).port}`])).stdout).toContain(
      `${WORKSTATION}:`,
    );
    expect(await Promise.all(["in", "out", "kube-system"].map((name) => admits(configMap(name))))).toEqual([
      false,
      true,
      true,
    ]);
    expect([await admits(priorityClass()), await admits(priorityClass(optedIn))]).toEqual([true, false]);
    expect((await cluster.request("GET", "/api/v1/namespaces/default/configmaps/a")).status).toBe(404);
    expect(readFileSync(dev.ready.kubeconfig, "utf8")).not.toContain("another-clusters-token");
    expect((await dev.run(["try", "-"], JSON.stringify(configMap("in")))).stdout).toContain(
      "called no.example.com",
    );

    const stranger = { cwd: folderWith(), env };
    expect((await hooklab(["unregister", "--context", "shared"], stranger)).stdout).toContain(
      "nothing to remove",
    );
    expect((await hooklab(["unregister", "--context", "shared", "--stale"], stranger)).stdout).toContain(
      "nothing to remove",
    );
    const tried = await hooklab(["try", "-", "--context", "shared"], {
      ...stranger,
      input: JSON.stringify(configMap("in")),
    });
    expect([tried.exitCode, tried.stdout]).toEqual([1, expect.stringContaining("denied the request: no")]);

    dev.child.kill("SIGKILL");
    await expect.poll(() => admits(configMap("in"))).toBe(true);
    await expect.poll(registered).toEqual([]);
    expect(existsSync(dev.ready.kubeconfig)).toBe(false);
    expect(readFileSync(env.KUBECONFIG, "utf8")).toBe(before);
  });

  test("--only-me spares other users, the host is worked out, and Ctrl-C unregisters", async () => {
    const dev = await startDev(project(), ["--context", "shared", "--only-me"], env);
    expect(dev.ready.url).toContain(WORKSTATION);
    const someoneElse = { "impersonate-user": "someone", "impersonate-group": "system:masters" };
    expect([await admits(configMap("in")), await admits(configMap("in"), someoneElse)]).toEqual([
      false,
      true,
    ]);
    const elsewhere = { cwd: folderWith(), env };
    const why = await hooklab(["why", "-", "--context", "shared"], {
      ...elsewhere,
      input: JSON.stringify(configMap("out")),
    });
    expect(why.stdout).toMatch(/not called +no\.example\.com[\s\S]*hooklab\/opt-in/);
    const doctor = await hooklab(["doctor", "--context", "shared", "--json"], elsewhere);
    expect(JSON.parse(doctor.stdout).findings).toEqual([]);
    const [{ metadata, ...configuration }] = await registered();
    expect(metadata.name).toBe(`hooklab-${metadata.labels["hooklab/owner"]}`);
    expect(await dev.stop()).toBe(0);
    expect(await registered()).toEqual([]);

    // The same registration, as if the machine had lost power and another owner had taken the name.
    const labels = { ...metadata.labels, "hooklab/owner": "someone" };
    await cluster.expect("POST", configurationsPath("validating"), {
      body: {
        ...configuration,
        metadata: { name: metadata.name, labels, annotations: metadata.annotations },
      },
    });
    const clash = await dev.run(["dev", "--context", "shared", "--port", "0"]);
    expect([clash.exitCode, clash.stderr]).toEqual([2, expect.stringContaining("belongs to someone else")]);
    expect((await dev.run(["unregister", "--context", "shared", "--stale"])).stdout).toContain(metadata.name);
    expect(await admits(configMap("in"))).toBe(true);
  });

  test.each([
    ["DNS is at fault", () => ["--host", "nowhere.invalid", "--port", "0"]],
    ["The route is at fault", () => ["--host", CLUSTER, "--port", "0"]],
    ["The certificate is at fault", () => ["--host", CLUSTER, "--port", apiserverPort]],
  ])("when it cannot be reached, it says: %s", async (cause, flags) => {
    const { exitCode, stderr } = await hooklab(["dev", "--context", "shared", ...flags()], {
      cwd: project(),
      env,
    });
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining(cause)]);
    expect(await registered()).toEqual([]);
  });

  test("a context that does not exist is named", async () => {
    const { stderr } = await hooklab(["dev", "--context", "nope"], { cwd: project(), env });
    expect(stderr).toContain('Your kubeconfig has no context "nope".');
  });
});
