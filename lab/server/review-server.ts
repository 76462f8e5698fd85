import type { Server, ServerOptions } from "node:https";
import fastify, {
  type FastifyError,
  type FastifyInstance,
  type FastifyReply,
  type FastifyRequest,
} from "fastify";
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
  /** Gives `undefined` when it has hijacked the reply. */
  answer(call: Call, reply: FastifyReply): Promise<Reply | undefined>;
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
  const refuse = (reply: FastifyReply, status: number, cause: string): FastifyReply => {
    options.onRefusal?.(pathOf(reply.request.url), status, cause);
    return reply.code(status).type("text/plain; charset=utf-8").send(cause);
  };

  app.removeAllContentTypeParsers();
  app.addContentTypeParser(["application/json"], { parseAs: "buffer" }, keepBytes);
  app.addContentTypeParser("*", { parseAs: "buffer" }, keepBytes);
  app.setErrorHandler((error: FastifyError, _request, reply) =>
    error.statusCode === 413
      ? refuse(reply, 413, "The review is larger than the limit of 7 MiB.")
      : refuse(reply, error.statusCode ?? 500, error.message),
  );

  app.get("/healthz", async () => "ok");
  const serveReview = async (
    request: FastifyRequest<{ Body?: Buffer }>,
    reply: FastifyReply,
  ): Promise<unknown> => {
    const path = pathOf(request.url);
    const hook = options.findHook(path);
    if (!hook) return refuse(reply, 404, `No hook is served at ${path}.`);

    const body = request.body ?? Buffer.alloc(0);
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

    const answered = await options.answer(new IncomingCall(hook, body, review, reply), reply);
    if (!answered) return reply;
    reply.code(answered.status).type("application/json; charset=utf-8");
    if (answered.headers) reply.headers(answered.headers);
    return answered.body;
  };
  const plainPaths = (options.paths ?? []).filter((path) => /^[\w./-]+$/.test(path));
  for (const path of [...plainPaths, "/*"]) app.post(path, serveReview);
  return app;
}

class IncomingCall implements Call {
  readonly #reply: FastifyReply;
  #signal?: AbortSignal;

  constructor(
    readonly hook: HookSpec,
    readonly body: Buffer,
    readonly review: WireReview,
    reply: FastifyReply,
  ) {
    this.#reply = reply;
  }

  // Made on demand: an AbortController costs more than a small handler does.
  get signal(): AbortSignal {
    if (!this.#signal) {
      const response = this.#reply.raw;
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
