import { setTimeout as delay } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { scrub } from "../calls/secrets.js";
import type { LoadProblem } from "../runner/protocol.js";
import { forwardOutput } from "../runner/worker-process.js";
import type { LabEvent } from "../session/events.js";
import { findFreePort } from "../system/free-port.js";
import { type OwnedProcess, spawnOwned } from "../system/owned-process.js";
import { within } from "../system/within.js";
import { Endpoint } from "./endpoint.js";
import { describeDeath, namesException } from "./last-words.js";

export interface ProgramSettings {
  command: string;
  /** The port of a program that does not read `PORT`. */
  port?: number;
  plain?: boolean;
  env: NodeJS.ProcessEnv;
}

const PROBE_INTERVAL_MS = 4;
// A first build may fetch and compile many dependencies.
const PATIENCE_MS = 600_000;
const REMINDER_MS = 15_000;
// Long enough for `go run` to remove its build folder, and too short to slow a save.
const STOP_GRACE_MS = 100;
const LAST_WORDS_MS = 1000;
const PORT_RELEASE_MS = 2000;
const QUOTED_LINES = 12;
const LONGEST_QUOTED_LINE = 300;

/** One run of the user's command, in a process group of its own. */
export class Program {
  endpoint?: Endpoint;
  /** The last one that it printed, and when. */
  lastException?: { line: string; at: number };
  /** Settles when it accepts connections, or with why it never will. */
  readonly started: Promise<LoadProblem | undefined>;
  /** Settles with its last words when it ends by itself. */
  readonly died: Promise<LoadProblem>;
  #onDeath: (problem: LoadProblem) => void = () => {};
  #process?: OwnedProcess;
  #lastLines: string[] = [];
  #isOver = false;

  /** It starts once `after` has settled, since two runs may need the same ports. */
  constructor(
    private readonly settings: ProgramSettings,
    private readonly emit: (event: LabEvent) => void,
    private readonly after: Promise<unknown>,
  ) {
    this.died = new Promise((onDeath) => {
      this.#onDeath = onDeath;
    });
    this.started = after.then(() => this.#start());
  }

  /** As Ctrl-C would, but what lingers is killed. */
  async stop(): Promise<void> {
    this.#isOver = true;
    await this.after;
    if (this.#process) await within(STOP_GRACE_MS, this.#process.stop("SIGINT"), undefined);
    await this.#process?.stop();
    this.endpoint?.close();
  }

  async #start(): Promise<LoadProblem | undefined> {
    const { command, plain, env } = this.settings;
    const port = this.settings.port ?? (await findFreePort({ reserve: false }));
    const endpoint = new Endpoint(new URL(`${plain ? "http" : "https"}://localhost:${port}`));
    if (this.settings.port && !(await this.#isReleased(port))) {
      return {
        message: `Another program is listening on port ${port}`,
        fix: `Stop it, or the hooklab dev that runs it. To use it as it is, give --upstream ${endpoint.url.origin} in place of --exec.`,
      };
    }
    if (this.#isOver) return { message: "The program was stopped" };
    this.endpoint = endpoint;
    this.#process = spawnOwned("/bin/sh", ["-c", command], {
      // Python would hold back what it prints to a pipe.
      env: { PYTHONUNBUFFERED: "1", ...process.env, ...env, PORT: String(port) },
      stdio: ["ignore", "pipe", "pipe"],
    });
    this.#observe(this.#process);
    return Promise.race([this.died, this.#awaitPort(endpoint, port)]);
  }

  /** The last run's children may take a moment to die. */
  async #isReleased(port: number): Promise<boolean> {
    // With no handshake, which a busy holder of the port may be slow to answer.
    const endpoint = new Endpoint(new URL(`http://localhost:${port}`));
    const deadline = performance.now() + PORT_RELEASE_MS;
    while ((await endpoint.probe()) !== "closed") {
      if (performance.now() > deadline) return false;
      await delay(PROBE_INTERVAL_MS);
    }
    return true;
  }

  async #awaitPort(endpoint: Endpoint, port: number): Promise<LoadProblem | undefined> {
    const fix = "It should listen on $PORT. If its port is fixed, name it with --exec-port.";
    const message = `Waiting for the program to listen on port ${port}. It may still be compiling. ${fix}`;
    const reminder = setTimeout(() => this.emit({ event: "notice", message }), REMINDER_MS);
    const began = performance.now();
    try {
      for (let waited = 0; !this.#isOver; waited = performance.now() - began) {
        const state = await endpoint.probe();
        if (state === "open") return undefined;
        if (state === "not-tls")
          return { message: "The program speaks HTTP, not HTTPS", fix: "Add --plain." };
        if (waited > PATIENCE_MS) return { message: `The program never listened on port ${port}`, fix };
        await delay(Math.max(PROBE_INTERVAL_MS, waited / 200));
      }
      return { message: "The program was stopped" };
    } finally {
      clearTimeout(reminder);
    }
  }

  #observe(owned: OwnedProcess): void {
    forwardOutput(owned, (event) => {
      if (this.#isOver) return;
      this.emit(event);
      // A secret that is cut short could no longer be recognised.
      const line = scrub(stripVTControlCharacters(event.text)).slice(0, LONGEST_QUOTED_LINE);
      if (event.stream === "stderr" && namesException(line))
        this.lastException = { line, at: performance.now() };
      if (line.trim()) this.#lastLines = [...this.#lastLines.slice(1 - QUOTED_LINES), line];
    });
    const drained = new Promise((closed) => owned.child.once("close", closed));
    void owned.ended.then(async (how) => {
      // A daemon that left the group may keep the pipes open.
      await within(LAST_WORDS_MS, drained, undefined);
      if (this.#isOver) return;
      this.#onDeath(describeDeath(how, this.#lastLines));
      this.#isOver = true;
    });
  }
}
