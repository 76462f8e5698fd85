import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { ClusterClient } from "../../../lab/cluster/client.js";
import { connectionFor } from "../../../lab/cluster/kubeconfig.js";
import type { ReadyEvent } from "../../../lab/session/events.js";
import { admissionReview } from "../../../lab/testing/reviews.js";

const CLIENTS = 16;

/** Calls a hook for Pods at the lab's listener, several times faster than an apiserver would. */
export class Traffic {
  /** The Pods are named `pod-1`, `pod-2` and so on. Every tenth lacks a memory limit. */
  sent = 0;
  readonly #client: ClusterClient;

  constructor(
    { url, kubeconfig }: ReadyEvent,
    private readonly path: string,
  ) {
    const ca = readFileSync(join(dirname(kubeconfig), "pki/ca.crt"), "utf8");
    this.#client = new ClusterClient(connectionFor({ server: url, ca }));
  }

  async burst(calls: number): Promise<void> {
    const last = this.sent + calls;
    const client = async (): Promise<void> => {
      while (this.sent < last) await this.#send();
    };
    await Promise.all(Array.from({ length: CLIENTS }, client));
  }

  /** Keeps up `perSecond` calls while `work` runs. */
  async during<Result>(perSecond: number, work: () => Promise<Result>): Promise<Result> {
    let isWorking = true;
    const flow = async (): Promise<void> => {
      const [startedAt, before] = [performance.now(), this.sent];
      while (isWorking) {
        await this.burst(
          Math.floor(((performance.now() - startedAt) / 1000) * perSecond) - (this.sent - before),
        );
        await delay(10);
      }
    };
    const working = work().finally(() => {
      isWorking = false;
    });
    return (await Promise.all([working, flow()]))[0];
  }

  close(): void {
    this.#client.close();
  }

  async #send(): Promise<void> {
    const number = ++this.sent;
    const limits = number % 10 === 0 ? {} : { memory: "64Mi" };
    const object = {
      apiVersion: "v1",
      kind: "Pod",
      metadata: { name: `pod-${number}`, namespace: "tenant" },
      spec: { containers: [{ name: "app", image: "nginx:1.27", resources: { limits } }] },
    };
    await this.#client.expect("POST", this.path, { body: admissionReview({ object }) });
  }
}
