import { createPublicKey } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { awaitPath, START_LIMIT_MS } from "../../lab/cluster/bootstrap.js";
import { ClusterClient } from "../../lab/cluster/client.js";
import { connectionFor } from "../../lab/cluster/kubeconfig.js";
import { requirePrograms } from "../../lab/programs/programs.js";
import { LabError } from "../../lab/system/errors.js";
import { findFreePort } from "../../lab/system/free-port.js";
import { type OwnedProcess, spawnOwned } from "../../lab/system/owned-process.js";
import { poll } from "../../lab/system/poll.js";
import { createScratchDirectory } from "../../lab/system/scratch-directory.js";
import { createAuthority } from "../../pki/authority.js";
import { issueCertificate } from "../../pki/issue.js";

/**
 * How long etcd and then the apiserver take to reach `/readyz`, with envtest's flags. Keys are made
 * before the clock starts and no webhook is registered, both to the peer's advantage.
 */
export async function timePlainStart(): Promise<number> {
  const binaries = await requirePrograms("etcd", "kube-apiserver");
  const scratch = createScratchDirectory();
  const authority = await createAuthority();
  const { cert, key } = await issueCertificate(authority, { hosts: ["127.0.0.1"] });
  const pub = createPublicKey(key).export({ type: "spki", format: "pem" });
  for (const [name, content] of Object.entries({
    cert,
    key,
    pub,
    tokens: "admin,admin,admin,system:masters",
  })) {
    writeFileSync(join(scratch.path, name), content);
  }
  const [etcdUrl, port] = [`http://127.0.0.1:${await findFreePort()}`, await findFreePort()];
  const etcdFlags = `--data-dir=data --unsafe-no-fsync --listen-client-urls=${etcdUrl} --advertise-client-urls=${etcdUrl}
    --listen-peer-urls=http://127.0.0.1:0`;
  const apiserverFlags = `--etcd-servers=${etcdUrl} --secure-port=${port} --bind-address=127.0.0.1 --advertise-address=127.0.0.1
    --tls-cert-file=cert --tls-private-key-file=key --token-auth-file=tokens --authorization-mode=RBAC --allow-privileged=true
    --service-cluster-ip-range=10.0.0.0/24 --disable-admission-plugins=ServiceAccount --service-account-issuer=https://localhost
    --service-account-key-file=pub --service-account-signing-key-file=key`;
  const cluster = new ClusterClient(
    connectionFor({ server: `https://127.0.0.1:${port}`, ca: authority.cert, token: "admin" }),
  );
  const children: OwnedProcess[] = [];
  const start = (binary: string, flags: string): void =>
    void children.push(spawnOwned(binary, flags.split(/\s+/), { cwd: scratch.path, stdio: "ignore" }));
  try {
    const startedAt = performance.now();
    start(binaries.etcd, etcdFlags);
    await poll(
      () =>
        fetch(`${etcdUrl}/health`).then(
          ({ ok }) => ok,
          () => false,
        ),
      {
        timeoutMs: START_LIMIT_MS,
        intervalMs: 10,
        onTimeout: () => new LabError("etcd did not become healthy."),
      },
    );
    start(binaries["kube-apiserver"], apiserverFlags);
    await awaitPath(cluster, "/readyz", 10);
    return performance.now() - startedAt;
  } finally {
    cluster.close();
    await Promise.all(children.map((child) => child.stop()));
    scratch.remove();
  }
}
