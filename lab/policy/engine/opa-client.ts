import type { AgentOptions, RequestOptions } from "node:http";
import { connect } from "node:net";
import type { RegoModule } from "../model.js";
import { describeProblems, type OpaProblem, regoError } from "./opa-errors.js";

/** OPA's REST API over a Unix socket. */
export class OpaClient {
  // Not imported, so that it loads while OPA starts rather than before.
  readonly #http = process.getBuiltinModule("node:http");
  // With no server name to work out, Node skips compiling its slow pattern for IPv6 addresses.
  readonly #agent = new this.#http.Agent({ keepAlive: true, servername: "" } as AgentOptions);

  constructor(
    readonly socketPath: string,
    /** The error to throw for a request that got no answer. */
    readonly explain: (cause: Error) => Promise<Error>,
  ) {}

  isListening(): Promise<boolean> {
    return new Promise((resolve) => {
      const socket = connect(this.socketPath, () => {
        socket.destroy();
        resolve(true);
      }).on("error", () => resolve(false));
    });
  }

  /** Resolves with the parsed reply. An error of OPA's is thrown with its place in `modules`. */
  async send<Reply>(options: RequestOptions, body: string, modules: readonly RegoModule[]): Promise<Reply> {
    const chunks: Buffer[] = [];
    const status = await new Promise<number | undefined>((resolve, reject) => {
      const fail = (cause: Error): void => void this.explain(cause).then(reject);
      this.#http
        .request({ ...options, agent: this.#agent, socketPath: this.socketPath }, (incoming) => {
          incoming.on("data", (chunk) => chunks.push(chunk)).on("error", fail);
          incoming.on("end", () => resolve(incoming.statusCode));
        })
        .on("error", fail)
        .end(body);
    });
    const reply = JSON.parse(Buffer.concat(chunks).toString() || "{}");
    if (status === 200 || status === 204) return reply;
    const { message, errors } = reply as { message: string; errors?: OpaProblem[] };
    throw regoError(errors?.length ? describeProblems(errors) : message, modules);
  }

  close(): void {
    this.#agent.destroy();
  }
}
