import { mkdirSync, renameSync, symlinkSync } from "node:fs";
import { request } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { execa } from "execa";
import { vi } from "vitest";
import { createAuthority } from "../../pki/authority.js";
import { issueCertificate } from "../../pki/issue.js";
import { folderWith, save } from "../support/cli.js";

export const authority = await createAuthority();

/** A folder that changes as the kubelet changes a mounted Secret: by swapping the `..data` link. */
export function mountedSecret(first) {
  const folder = folderWith();
  let generation = 0;
  const update = ({ cert, key }) => {
    const name = `..${generation++}`;
    mkdirSync(join(folder, name));
    save(join(folder, name, "tls.crt"), cert);
    save(join(folder, name, "tls.key"), key);
    symlinkSync(name, join(folder, "..data_tmp"));
    renameSync(join(folder, "..data_tmp"), join(folder, "..data"));
  };
  update(first);
  for (const file of ["tls.crt", "tls.key"]) symlinkSync(`..data/${file}`, join(folder, file));
  return { folder, update };
}

export const leafWith = (options = {}) => issueCertificate(authority, { hosts: ["127.0.0.1"], ...options });

/** Runs `node ARGS` as a production server, and waits until it listens. */
export async function startServer(args, { cwd, leaf } = {}) {
  const secret = mountedSecret(leaf ?? (await leafWith()));
  const child = execa(process.execPath, [...args, "--port=0", `--cert-dir=${secret.folder}`], {
    cwd,
    reject: false,
  });
  let output = "";
  child.stdout.on("data", (chunk) => (output += chunk));
  const logs = (event) =>
    output
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .filter((entry) => entry.event === event);
  await vi.waitUntil(() => logs("ready").length > 0 || child.exitCode !== null, { timeout: 60_000 });
  if (child.exitCode !== null) throw new Error((await child).stderr);
  const { url } = logs("ready")[0];

  const send = (path, body?, options = {}) =>
    new Promise((resolve, reject) => {
      const settings = { method: body ? "POST" : "GET", ca: authority.cert, agent: false, ...options };
      const outgoing = request(url + path, settings, (incoming) => {
        const serial = incoming.socket.getPeerCertificate().serialNumber;
        text(incoming).then(
          (content) => resolve({ status: incoming.statusCode, headers: incoming.headers, content, serial }),
          reject,
        );
      });
      outgoing
        .on("error", reject)
        .setHeader("content-type", "application/json")
        .end(typeof body === "object" ? JSON.stringify(body) : body);
    });
  return { child, url, secret, logs, send, output: () => output };
}

export function reviewOf(object) {
  const request = {
    uid: "u-1",
    operation: "CREATE",
    resource: { resource: "pods" },
    namespace: "tenant",
    object,
  };
  return { apiVersion: "admission.k8s.io/v1", kind: "AdmissionReview", request };
}
