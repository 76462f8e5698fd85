import { Agent, type RequestOptions, request } from "node:http";
import { connect } from "node:net";
import { LabError } from "../../system/errors.js";
import type { RegoModule } from "../model.js";
import { describeProblems, type OpaProblem, regoError } from "./opa-errors.js";

interface Answer<Result> {
  result: Result;
  message?: string;
  errors?: OpaProblem[];
}

/** OPA's REST API over a Unix socket. */
export class OpaClient {
  readonly #agent = new Agent({ keepAlive: true });

  constructor(readonly socketPath: string) {}

  isListening(): Promise<boolean> {
    return new Promise((resolve) => {
      const socket = connect(this.socketPath, () => {
        socket.destroy();
        resolve(true);
      }).on("error", () => resolve(false));
    });
  }

  /** Resolves with `result`. An error of OPA's is thrown with its place in `modules`. */
  async send<Result>(options: RequestOptions, body: string, modules: readonly RegoModule[]): Promise<Result> {
    const reply = await new Promise<Buffer>((resolve, reject) => {
      const fail = (cause: Error): void =>
        reject(new LabError(`OPA did not answer: ${cause.message}`, "Run the command again.", { cause }));
      request({ ...options, agent: this.#agent, socketPath: this.socketPath }, (incoming) => {
        const chunks: Buffer[] = [];
        incoming.on("data", (chunk) => chunks.push(chunk)).on("error", fail);
        incoming.on("end", () => resolve(Buffer.concat(chunks)));
      })
        .on("error", fail)
        .end(body);
    });
    const { result, message, errors } = JSON.parse(reply.toString() || "{}") as Answer<Result>;
    if (message === undefined) return result;
    throw regoError(errors?.length ? describeProblems(errors) : message, modules);
  }

  close(): void {
    this.#agent.destroy();
  }
}
