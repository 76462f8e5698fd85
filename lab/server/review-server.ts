import type { ServerResponse } from "node:http";
import type { Server, ServerOptions } from "node:https";
import fastify, { type FastifyError, type FastifyInstance, type FastifyReply } from "fastify";
import type { HookSpec } from "../authoring/hook-spec.js";
import { findReviewProblem } from "../authoring/review-shape.js";
import { describeError } from "../system/errors.js";
import type { Call, Reply, WireReview } from "./backend.js";

// The apiserver accepts objects of 3 MiB. An UPDATE carries two, and the envelope gets the last MiB.
const BODY_LIMIT_BYTES: number = 7 * 1024 * 1024;

// The apiserver drops an idle connection after 90 s. Were we to close first, a call could meet a dying one.
const KEEP_ALIVE_MS = 120_000;

export interface ReviewServerOptions {
  tls: ServerOptions;
  /** Paths that never change. They get routes of their own, which match faster than the wildcard. */
  paths?: readonly string[];
  findHook(path: string): HookSpec | undefined;
  /** Gives `undefined` when it has seen to the response itself. */
  answer(call: Call, response: ServerResponse): Promise<Reply | undefined>;
  /** Told of each request that is refused before it reaches a hook. */
  onRefusal?(path: string, status: number, cause: string): void;
}

/** Fastify on HTTPS: `/healthz`, and a checked review for each hook's path. The caller makes it listen. */
export function createReviewServer(options: ReviewServerOptions): FastifyInstance<Server> {
  const app = fastify({
    https: { minVersion: "TLSv1.2", ...options.tls },
    bodyLimit: BODY_LIMIT_BYTES,
    keepAliveTimeout: KEEP_ALIVE_MS,
    return503OnClosing: false,
  });
  const refuse = (reply: FastifyReply, status: number, cause: string): void => {
    options.onRefusal?.(pathOf(reply.request.url), status, cause);
    reply.code(status).type("text/plain; charset=utf-8").send(cause);
  };
  const fail = ({ statusCode = 500, message }: FastifyError, reply: FastifyReply): void =>
    refuse(reply, statusCode, statusCode === 413 ? "The review is larger than the limit of 7 MiB." : message);

  app.removeAllContentTypeParsers();
  app.addContentTypeParser(["application/json"], { parseAs: "buffer" }, keepBytes);
  app.addContentTypeParser("*", { parseAs: "buffer" }, keepBytes);
  app.setErrorHandler((error: FastifyError, _request, reply) => fail(error, reply));

  app.get("/healthz", async () => "ok");
  const serveReview = async (reply: FastifyReply, body: Buffer): Promise<void> => {
    const path = pathOf(reply.request.url);
    const hook = options.findHook(path);
    if (!hook) return refuse(reply, 404, `No hook is served at ${path}.`);

    let review: WireReview;
    try {
      review = JSON.parse(body.toString());
    } catch (error) {
      // V8 quotes the input in some messages, and the input may hold a secret.
      const position = /at position \d+/.exec(describeError(error).message)?.[0];
      return refuse(reply, 400, `The body is not valid JSON${position ? ` ${position}` : ""}.`);
    }
    const problem = findReviewProblem(hook.kind, review);
    if (problem) return refuse(reply, 400, problem);

    const answered = await options.answer(new IncomingCall(hook, body, review, reply.raw), reply.raw);
    if (answered) send(reply.raw, answered);
  };

  const serve = (reply: FastifyReply, body: Buffer | null | undefined): void =>
    void serveReview(reply, body ?? Buffer.alloc(0)).catch((error) => fail(error, reply));
  const plainPaths = (options.paths ?? []).filter((path) => /^[\w./-]+$/.test(path));
  for (const path of [...plainPaths, "/*"]) {
    app.post<{ Body?: Buffer }>(path, {
      // By then most reviews have arrived whole. Fastify reads the others, and holds them to the limit.
      onRequest: ({ raw }, reply, readBody) =>
        atEndOfTurn(() => (raw.complete ? serve(reply, raw.read()) : readBody())),
      handler: ({ body }, reply) => serve(reply, body),
    });
  }
  return app;
}

const waiting: (() => void)[] = [];

/** Reviews that arrive together are answered together, which wakes the caller once. A lone one is not delayed. */
function atEndOfTurn(task: () => void): void {
  if (waiting.push(task) > 1) return;
  setImmediate(() => {
    for (const waited of waiting.splice(0)) waited();
  });
}

/** Fastify's own `send` would add a charset to a program's content type. */
function send(response: ServerResponse, { status, body, headers }: Reply): void {
  const defaults = { "content-type": "application/json", "content-length": Buffer.byteLength(body) };
  response.writeHead(status, headers ? { ...defaults, ...headers } : defaults).end(body);
}

class IncomingCall implements Call {
  readonly #response: ServerResponse;
  #signal?: AbortSignal;

  constructor(
    readonly hook: HookSpec,
    readonly body: Buffer,
    readonly review: WireReview,
    response: ServerResponse,
  ) {
    this.#response = response;
  }

  // Made on demand: an AbortController costs more than a small handler does.
  get signal(): AbortSignal {
    if (!this.#signal) {
      const response = this.#response;
      const controller = new AbortController();
      if (response.destroyed) controller.abort();
      response.once("close", () => response.writableFinished || controller.abort());
      this.#signal = controller.signal;
    }
    return this.#signal;
  }
}

function keepBytes(_request: unknown, body: Buffer, done: (error: null, body: Buffer) => void): void {
  done(null, body);
}

function pathOf(url: string): string {
  const query = url.indexOf("?");
  return query < 0 ? url : url.slice(0, query);
}
