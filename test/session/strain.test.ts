import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { createObject } from "../../lab/cluster/apply.js";
import { ClusterClient } from "../../lab/cluster/client.js";
import { connectionFor } from "../../lab/cluster/kubeconfig.js";
import { askLab } from "../../lab/control/client.js";
import { CLI, folderWith, hooklab, save } from "../support/cli.js";
import { copyOfExample, startDev } from "../support/dev.js";
import { skipsUnless } from "../support/needs.js";
import { descendantsOf, stillRunning } from "../support/processes.js";

const CLIENTS = 50;
const FAULTS = ["http-500", "reset", "expired-cert", "wrong-uid", "refuse", "truncated-body"];

const webhook = (version: number) => `import { deny, validating } from "hooklab";
export default validating({ name: "soak.example.com", resources: ["configmaps"], timeoutSeconds: 30,
  namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": "default" } },
  async handle({ name }) { await new Promise(setImmediate); return deny(\`\${name} v${version}\`); } });`;

const isLinuxRoot = process.platform === "linux" && process.getuid() === 0;

describe("one lab under strain", () => {
  const directory = folderWith({ "webhook.ts": webhook(0) });
  let dev: Awaited<ReturnType<typeof startDev>>;
  let cluster: ClusterClient;
  let version = 0;
  const ask = async (name: string) =>
    (
      await createObject(
        cluster,
        { apiVersion: "v1", kind: "ConfigMap", metadata: { name } },
        { dryRun: true },
      )
    ).message;
  async function saveNext() {
    await dev.after(() => save(join(directory, "webhook.ts"), webhook(version + 1)), "reload");
    version++;
  }

  beforeAll(async () => {
    dev = await startDev(directory);
    cluster = new ClusterClient(connectionFor((await askLab("status", {}, { directory })).access));
  });
  afterAll(() => {
    cluster.close();
    return dev.stop();
  });

  test("50 clients, saves and fault switches: no answer is wrong, stale or another's", async () => {
    const wrong = [];
    let [answered, failed, switches, isOver] = [0, 0, 0, false];
    const client = async (id: number) => {
      for (let count = 0; !isOver; count++) {
        const [name, leastVersion, switchesBefore] = [`c${id}-${count}`, version, switches];
        const message = await ask(name);
        const [, answeredName, answeredVersion] = /denied the request: (\S+) v(\d+)$/.exec(message) ?? [];
        const metFault = switchesBefore % 2 === 1 || switches !== switchesBefore;
        if (answeredName === name && Number(answeredVersion) >= leastVersion) answered++;
        else if (metFault && message.includes("failed calling webhook")) failed++;
        else wrong.push({ name, leastVersion, message });
      }
    };
    const clients = Array.from({ length: CLIENTS }, (_, id) => client(id));
    const untilMore = (count: () => number, from = count()) =>
      expect.poll(count).toBeGreaterThan(from + CLIENTS);
    const openFiles = [];
    try {
      for (const name of FAULTS) {
        await saveNext();
        await untilMore(() => answered);
        switches++;
        await askLab("injectFault", { name }, { directory });
        await untilMore(() => failed);
        await askLab("clearFaults", {}, { directory });
        switches++;
        if (process.platform === "linux") openFiles.push(readdirSync(`/proc/${dev.child.pid}/fd`).length);
      }
    } finally {
      isOver = true;
      await Promise.all(clients);
    }
    expect(wrong).toEqual([]);
    // A connection for each client, the apiserver's idle ones, and the lab's own few.
    expect(Math.max(0, ...openFiles)).toBeLessThan(4 * CLIENTS);
  });

  test("a lab that was suspended answers, and has seen the save that was made meanwhile", async () => {
    const processes = [dev.child, ...descendantsOf(dev.child.pid)];
    const signalAll = (signal: string) => {
      for (const { pid } of stillRunning(processes)) process.kill(pid, signal);
    };
    signalAll("SIGSTOP");
    const [pending, saved] = [ask("during"), saveNext()];
    signalAll("SIGCONT");
    expect(await pending).toContain("during v");
    await saved;
    expect(await ask("after")).toContain(`after v${version}`);
  });

  test("the lab carries on without its controller manager, and ends with its apiserver", async () => {
    const children = descendantsOf(dev.child.pid);
    const kill = (name: string) =>
      process.kill(children.find(({ command }) => command.includes(name)).pid, "SIGKILL");
    if (children.some(({ command }) => command.includes("--controllers"))) {
      expect((await dev.after(() => kill("--controllers"), "notice")).message).toContain(
        "Deployments make no Pods",
      );
    }
    expect(await ask("still")).toContain("still v");
    kill("--etcd-servers");
    expect([await dev.exited, dev.stderr()]).toEqual([
      2,
      expect.stringContaining("kube-apiserver was killed"),
    ]);
    await expect.poll(() => stillRunning(children)).toEqual([]);
  });
});

describe.skipIf(skipsUnless(isLinuxRoot, "Mounts and network namespaces need root on Linux."))(
  "a machine that lacks something",
  () => {
    test("with a full state folder, calls are still answered, and a new start names the cause", async () => {
      const folder = copyOfExample("memory-limit");
      const state = join(folder, ".hooklab");
      await execa("mount", ["--mkdir", "-t", "tmpfs", "-o", "size=64k", "tmpfs", state]);
      onTestFinished(() => execa("umount", ["--lazy", state]));
      const fill = (name: string) =>
        expect(() => writeFileSync(join(state, name), Buffer.alloc(2 ** 17))).toThrow("ENOSPC");
      const dev = await startDev(folder);
      fill("filler");
      for (let count = 0; count < 3; count++) {
        expect((await dev.run(["try", "examples/nolimit.yaml"])).stdout).toContain("has no memory limit");
      }
      await dev.waitFor("notice", ({ message }) => message.includes("not recorded"));
      expect(await dev.stop()).toBe(0);

      fill("more");
      const { exitCode, stderr } = await hooklab(["dev", "--port", "0"], { cwd: folder });
      expect([exitCode, stderr]).toEqual([
        2,
        expect.stringMatching(/kubeconfig.*no space left.*\n.*Free some space/),
      ]);
    });

    test("with no network but loopback, the lab starts", async () => {
      const script = 'ip link set lo up && exec "$@"';
      const dev = execa("unshare", ["--net", "sh", "-c", script, "sh", process.execPath, CLI, "dev"], {
        cwd: copyOfExample("memory-limit"),
        reject: false,
      });
      for await (const line of dev) if (line.startsWith("ready")) dev.kill("SIGINT");
      expect((await dev).stdout).toMatch(/nolimit +denied[\s\S]*ready in/);
    });
  },
);
