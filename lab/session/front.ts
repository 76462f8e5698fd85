import { isIPv6 } from "node:net";
import type { Credentials } from "../../pki/credentials.js";
import { admissionReply } from "../authoring/replies.js";
import { deny } from "../authoring/verdicts.js";
import { scrub } from "../calls/secrets.js";
import { REACH_PATH, REACHED } from "../registration/reach.js";
import { Dispatcher } from "../server/dispatcher.js";
import { Listener } from "../server/listener.js";
import { createReviewServer } from "../server/review-server.js";
import type { EventStream } from "./events.js";
import type { Site } from "./site.js";
import type { Workspace } from "./workspace.js";

/** The side of the lab that the apiserver calls. It stays up through every reload. */
export interface Front {
  /** Of the listener, without a path. */
  url: string;
  listener: Listener;
  dispatcher: Dispatcher;
}

export async function openFront(
  { host, address }: Site,
  port: number | undefined,
  certificate: Credentials,
  workspace: Workspace,
  events: EventStream,
): Promise<Front> {
  const dispatcher = new Dispatcher(events, (call) => workspace.call(call));
  const app = createReviewServer({
    tls: certificate,
    findHook: (path) => workspace.findHook(path),
    answer: (call, response) => dispatcher.answer(call, response),
    onRefusal(path, status, cause) {
      events.emit({
        event: "error",
        during: "call",
        message: scrub(`Answered ${status} to a request for ${path}: ${cause}`),
      });
    },
  });
  app.post<{ Body: Buffer }>(REACH_PATH, async ({ body }) =>
    admissionReply(JSON.parse(body.toString()), deny(REACHED)),
  );
  await app.ready();
  const listener = new Listener(app.server, address);
  await listener.listen(port);
  return { url: `https://${isIPv6(host) ? `[${host}]` : host}:${listener.port}`, listener, dispatcher };
}
