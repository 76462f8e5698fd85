import { relative } from "node:path";
import { formatCall, formatEvent } from "../output/event-text.js";
import { colour, print, printable, printableBlock } from "../output/terminal.js";
import type { CallEvent, LabEvent } from "../session/events.js";
import { describeError } from "../system/errors.js";
import { exerciseNamed, nextAfter } from "./catalog.js";
import type { CourseEvent } from "./events.js";
import type { Session } from "./session.js";
import { formatHints, formatList, formatMarkdown, formatProgress, formatResult } from "./text.js";

const KEYS = "h hint  n next  l list  p page  c check  r reset  q quit";
const CTRL_C = "\u0003";
const CTRL_D = "\u0004";

/** The course in a terminal: the page, each result, and keys. Nothing is cleared, so scrolling back works. */
export class Terminal {
  /** The digits of an exercise's number, until Enter. */
  #typed = "";
  #isConfirmingReset = false;

  /** `setUp` tells how to get a second terminal ready. It goes under the first page, where it is needed. */
  constructor(
    private readonly session: Session,
    private setUp: string | undefined,
  ) {
    session.lab.onClose(session.lab.events.subscribe((event) => this.#show(event)));
  }

  listen(): void {
    const { stdin } = process;
    if (stdin.isTTY) stdin.setRawMode(true);
    stdin.setEncoding("utf8").on("data", (keys: string) => {
      // An arrow key's sequence ends in a letter, and text pasted into the wrong window is full of them.
      if (stdin.isTTY && !/^(.|\d*\r)$/s.test(keys) && !/^\d+$/.test(keys)) return;
      for (const key of keys) this.#press(key).catch((error) => this.#complain(error));
    });
    this.session.lab.onClose(() => stdin.destroy());
  }

  async #press(key: string): Promise<unknown> {
    const { session } = this;
    if (key === "q" || key === CTRL_C || key === CTRL_D) return process.kill(process.pid, "SIGINT");
    if (this.#isConfirmingReset) return this.#reset(key);
    if (/\d/.test(key)) {
      this.#typed += key;
      return process.stdout.write(key);
    }
    const typed = this.#typed;
    this.#typed = "";
    if (typed) print();
    if (typed && /[\r\n]/.test(key)) return session.check(exerciseNamed(typed));
    const { exercises, current, page } = session.state();
    switch (key) {
      case "h":
        return session.hint();
      case "c":
        return session.check();
      case "p":
        return print(`\n${formatMarkdown(page)}\n\n${colour.dim(KEYS)}`);
      case "l":
        return print(`\n${formatList(exercises, current)}. To open one, type its number and Enter.`);
      case "n": {
        const next = nextAfter(current, exercises);
        return next ? session.check(next) : print("There is no other exercise left to do.");
      }
      case "r":
        this.#isConfirmingReset = true;
        return print(`Start ${current} again? A copy of your work is kept. (y/n)`);
    }
  }

  async #reset(key: string): Promise<void> {
    if (key === "\n") return;
    this.#isConfirmingReset = false;
    if (key !== "y") return print("Nothing was reset.");
    const backup = await this.session.reset();
    if (backup) print(`Your work is in ${printable(relative(this.session.folder.path, backup))}`);
  }

  #show(event: LabEvent): void {
    if (event.event === "course") print(this.#format(event));
    // What is wrong with a reply is for the learner to read from the apiserver.
    else if (event.event === "call" && isLearners(event))
      print(formatCall({ ...event, problems: undefined }));
    else if (event.event === "output" || (event.event === "error" && event.during === "lab"))
      print(formatEvent(event));
  }

  #format({ cause, current, page, hints, result, exercises }: CourseEvent): string {
    if (cause === "hint") return `\n${formatHints(current, hints, 1)}`;
    if (cause === "opened" || !result) {
      const parts = [colour.dim(`── ${current} `.padEnd(80, "─")), formatMarkdown(page), this.setUp];
      this.setUp = undefined;
      return `\n${parts.filter(Boolean).join("\n\n")}`;
    }
    const isFinished = exercises.every(({ state }) => state !== "todo");
    const onward = isFinished
      ? "That is the course. `hooklab learn report` prints your notebook."
      : "Press n for the next.";
    const prompt = result.outcome === "failed" ? [] : [`${formatProgress(exercises)}. ${onward}`];
    return ["", formatResult(result), ...prompt, colour.dim(KEYS)].join("\n");
  }

  #complain(error: unknown): void {
    const { message, fix = "" } = describeError(error);
    if (!this.session.lab.signal.aborted)
      print(`${colour.red("error:")} ${printableBlock(`${message} ${fix}`)}`);
  }
}

/** Controllers retry without end, and the course's own reads are converted too. */
function isLearners({ user, kind }: CallEvent): boolean {
  return !user?.startsWith("system:") && kind !== "converting";
}
