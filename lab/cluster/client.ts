import { Agent, type AgentOptions, request as httpsRequest } from "node:https";
import { text } from "node:stream/consumers";
import { parseExactly, stringifyExactly } from "../authoring/large-integers.js";
import { LabError } from "../system/errors.js";
import type { KubeObject } from "./objects.js";

/** How to reach an apiserver, and as whom. */
export interface ClusterConnection {
  server: string;
  tls: AgentOptions;
  /** Asked for each request, because credentials from a plugin expire. */
  headers(): Record<string, string> | Promise<Record<string, string>>;
}

export interface RequestOptions {
  body?: unknown;
  query?: Record<string, string | undefined>;
  /** Lower-case names. They win over the connection's own, so `authorization` acts as another user. */
  headers?: Record<string, string | string[]>;
  signal?: AbortSignal;
}

export interface ClusterResponse<Body = KubeObject> {
  status: number;
  ok: boolean;
  body: Body;
  /** The apiserver's words for a failure; empty on success. */
  message: string;
  warnings: string[];
}

export type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

// The apiserver gives up on a request after 60 s, so a longer silence means that it is gone.
const SILENCE_LIMIT_MS = 70_000;

/** Wire JSON over kept-alive HTTPS. No typed model stands between a user's object and the cluster. */
export class ClusterClient {
  readonly #agent: Agent;

  constructor(readonly connection: ClusterConnection) {
    this.#agent = new Agent({ ...connection.tls, keepAlive: true });
  }

  /** Resolves with any HTTP status. Throws only when the apiserver cannot be reached. */
  async request<Body = KubeObject>(
    method: Method,
    path: string,
    options: RequestOptions = {},
  ): Promise<ClusterResponse<Body>> {
    const url = new URL(this.connection.server.replace(/\/$/, "") + path);
    for (const [name, value] of Object.entries(options.query ?? {})) {
      if (value !== undefined) url.searchParams.set(name, value);
    }
    const payload = options.body === undefined ? "" : stringifyExactly(options.body);
    const headers = {
      accept: "application/json",
      "content-type": method === "PATCH" ? "application/merge-patch+json" : "application/json",
      "content-length": Buffer.byteLength(payload),
      "user-agent": "hooklab",
      ...(await this.connection.headers()),
      ...options.headers,
    };
    return new Promise((resolve, reject) => {
      const fail = (cause: Error): void =>
        reject(
          new LabError(
            `Cannot reach the apiserver at ${this.connection.server}: ${cause.message}`,
            "Check that the cluster is running.",
            { cause },
          ),
        );
      const settings = {
        method,
        headers,
        agent: this.#agent,
        signal: options.signal,
        timeout: SILENCE_LIMIT_MS,
      };
      const outgoing = httpsRequest(url, settings, (incoming) => {
        const isJson = incoming.headers["content-type"]?.includes("json") ?? false;
        text(incoming)
          .then((content) =>
            toResponse<Body>(incoming.statusCode ?? 0, content, isJson, incoming.headersDistinct.warning),
          )
          .then(resolve, fail);
      });
      outgoing.on("timeout", () => outgoing.destroy(new Error("it stopped answering")));
      outgoing.on("error", fail).end(payload);
    });
  }

  /** As `request`, but returns the body and throws the apiserver's message on failure. */
  async expect<Body = KubeObject>(method: Method, path: string, options?: RequestOptions): Promise<Body> {
    const response = await this.request<Body>(method, path, options);
    if (!response.ok) throw new LabError(response.message);
    return response.body;
  }

  close(): void {
    this.#agent.destroy();
  }
}

function toResponse<Body>(
  status: number,
  content: string,
  isJson: boolean,
  warningHeaders: string[] = [],
): ClusterResponse<Body> {
  const body = (isJson && content ? parseExactly(content) : content) as Body & { message?: string };
  const ok = status < 300;
  return {
    status,
    ok,
    body,
    message: ok ? "" : (body?.message ?? (content.trim() || `HTTP ${status}`)),
    warnings: warningHeaders.map(readWarning),
  };
}

/** A header reads `299 - "text"`. Node hands over its UTF-8 bytes as Latin-1. */
function readWarning(header: string): string {
  const quoted = /^\d+ \S+ "(.*)"$/.exec(header)?.[1] ?? header;
  return Buffer.from(quoted.replace(/\\(.)/g, "$1"), "latin1").toString();
}
