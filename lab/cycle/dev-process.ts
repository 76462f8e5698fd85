import { readFileSync } from "node:fs";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { ClusterClient } from "../cluster/client.js";
import { connectionFor } from "../cluster/kubeconfig.js";
import { parseYaml } from "../manifests/yaml.js";
import { readLines } from "../runner/protocol.js";
import { EventStream, type LabEvent, type ReadyEvent } from "../session/events.js";
import { deferred } from "../system/deferred.js";
import { LabError } from "../system/errors.js";
import { spawnOwned } from "../system/owned-process.js";
import { CLI } from "../system/package-files.js";

/** A real `hooklab dev`, seen from outside as a user's tools see it. */
export interface DevProcess {
  pid: number;
  ready: ReadyEvent;
  events: EventStream;
  cluster: ClusterClient;
  /** Rejects when `dev` ends. */
  ended: Promise<never>;
  stop(): Promise<void>;
}

interface Kubeconfig {
  clusters: [{ cluster: { server: string; "certificate-authority-data": string } }];
  users: [{ user: { token: string } }];
}

/** Runs a command that prints the lab's events, such as `["dev", "--json"]`, until it is ready. */
export async function startDevProcess(args: string[], cwd: string): Promise<DevProcess> {
  const owned = spawnOwned(process.execPath, [CLI, ...args], {
    cwd,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const events = new EventStream();
  readLines(owned.child.stdout as Readable, (line) => events.emit(JSON.parse(line)));
  const ended = deferred<never>();
  void Promise.all([owned.ended, text(owned.child.stderr as Readable)]).then(([how, said]) =>
    ended.reject(new LabError(`The lab ${how}. ${said}`.trim())),
  );
  const stop = (): Promise<void> => owned.stop("SIGINT");
  try {
    const ready = await Promise.race([nextEvent(events, "ready"), ended.promise]);
    const cluster = connect(ready.kubeconfig);
    const pid = owned.child.pid as number;
    return {
      pid,
      ready,
      events,
      cluster,
      ended: ended.promise,
      stop: () => stop().then(() => cluster.close()),
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** The next event of one name. It rejects at an error that keeps code from serving. */
export function nextEvent<Name extends LabEvent["event"]>(
  events: EventStream,
  name: Name,
): Promise<Extract<LabEvent, { event: Name }>> {
  const next = deferred<Extract<LabEvent, { event: Name }>>();
  const unsubscribe = events.subscribe((event) => {
    if (event.event === name) next.resolve(event as Extract<LabEvent, { event: Name }>);
    else if (event.event === "error" && event.during !== "call" && event.during !== "lab") {
      const place = event.file ? `${[event.file, event.line].filter(Boolean).join(":")}: ` : "";
      next.reject(new LabError(place + event.message, event.fix));
    } else return;
    unsubscribe();
  });
  return next.promise;
}

function connect(file: string): ClusterClient {
  const [document] = parseYaml(readFileSync(file, "utf8"), file);
  const { clusters, users } = (document as { value: Kubeconfig }).value;
  const { server, "certificate-authority-data": authority } = clusters[0].cluster;
  const ca = Buffer.from(authority, "base64").toString();
  return new ClusterClient(connectionFor({ server, ca, token: users[0].user.token }));
}
