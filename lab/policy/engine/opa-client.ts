import { Agent, type AgentOptions, type RequestOptions, request } from "node:http";
import { connect } from "node:net";
import { LabError } from "../../system/errors.js";
import type { RegoModule } from "../model.js";
import { describeProblems, type OpaProblem, regoError } from "./opa-errors.js";

/** OPA's REST API over a Unix socket. */
export class OpaClient {
  // With no server name to work out, Node skips compiling its slow pattern for IPv6 addresses.
  readonly #agent = new Agent({ keepAlive: true, servername: "" } as AgentOptions);

  constructor(readonly socketPath: string) {}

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
      const fail = (cause: Error): void =>
        reject(new LabError(`OPA did not answer: ${cause.message}`, "Run the command again.", { cause }));
      request({ ...options, agent: this.#agent, socketPath: this.socketPath }, (incoming) => {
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
