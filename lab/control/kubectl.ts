import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { dirname, join } from "node:path";
import { requirePrograms } from "../programs/programs.js";
import { askLab } from "./client.js";

/** Runs the real kubectl against the running lab, on this terminal, and gives its exit status. */
export async function runKubectl(args: string[]): Promise<number> {
  const { kubeconfig } = await askLab("status", {
    awaitRoles: args.some((arg) => /^--(as|token)\b/.test(arg)),
  });
  const { kubectl } = await requirePrograms("kubectl");
  // Each lab has a new port, and kubectl would keep a discovery cache for every one in ~/.kube.
  const env = {
    ...process.env,
    KUBECONFIG: kubeconfig,
    KUBECACHEDIR: join(dirname(kubeconfig), "kubectl-cache"),
  };
  const child = spawn(kubectl, args, { env, stdio: "inherit" });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => child.kill(signal));
  const [status, signal] = (await once(child, "exit")) as [number, null] | [null, NodeJS.Signals];
  return signal === null ? status : 128 + constants.signals[signal];
}
