import type { Reply } from "../server/backend.js";
import type { Exchange } from "../server/dispatcher.js";
import type { Lab } from "../session/lab.js";
import { describeError, LabError } from "../system/errors.js";
import { serialQueue } from "../system/serial-queue.js";
import type { FaultEvent, FaultState } from "./events.js";
import { Injection, type InjectionOptions } from "./injection.js";
import { checkRequest, type FaultRequest, type FaultSite, findObstacle } from "./request.js";
import type { FaultName } from "./table.js";

/** A drill or a mystery has the lab to itself. */
export interface Claim {
  by: "drill" | "mystery";
  /** Ends it early. Resolves once it has cleaned up and released the claim. */
  interrupt(): Promise<unknown>;
}

export interface Injected {
  injection: Injection;
  replaced: FaultName[];
  maskedBy: FaultName[];
}

/** The lab's active faults. Each change resolves once the next request meets it. */
export class Injector {
  claim?: Claim;
  readonly #inTurn = serialQueue();
  /** The newest first. */
  #active: Injection[] = [];
  #stopIntercepting?: () => void;

  constructor(readonly lab: Lab) {
    lab.onClose(async () => {
      await this.claim?.interrupt();
      await this.clear();
    });
  }

  get site(): FaultSite {
    return { hooks: this.lab.workspace.hooks, isOwnCluster: this.lab.controlPlane !== undefined };
  }

  get state(): FaultState {
    const mystery = this.claim?.by === "mystery";
    const active = mystery ? [] : this.#active.map(({ shown }) => shown).reverse();
    return { active, mystery, drill: this.claim?.by === "drill" };
  }

  /** Takes a healthy lab for a drill or a mystery, until the returned function is called. */
  take(claim: Claim): Promise<() => void> {
    return this.#inTurn(async () => {
      this.refuseIfClaimed();
      if (this.#active.length > 0) {
        const names = this.#active.map(({ fault }) => fault.name).join(", ");
        throw new LabError(
          `A drill needs a healthy lab, and this one has ${names}.`,
          "Run `hooklab fault clear`.",
        );
      }
      this.claim = claim;
      return () => {
        this.claim = undefined;
        this.#announce("released");
      };
    });
  }

  refuseIfClaimed(): void {
    if (this.claim?.by === "drill") {
      throw new LabError("A drill is running.", "Wait for it, or stop it with `hooklab fault clear`.");
    }
    if (this.claim) {
      throw new LabError(
        "A mystery is open.",
        "Solve it with `hooklab drill answer NAME`, or give up with `hooklab drill answer --give-up`.",
      );
    }
  }

  /** While the lab is claimed, only the holder of `claim` can inject. */
  inject(request: FaultRequest, options: InjectionOptions & { claim?: Claim } = {}): Promise<Injected> {
    return this.#inTurn(async () => {
      this.lab.signal.throwIfAborted();
      if (options.claim !== this.claim) this.refuseIfClaimed();
      const fault = checkRequest(request);
      const obstacle = findObstacle(fault, this.site, request.hook);
      if (obstacle) throw obstacle;

      const injection = new Injection(this.lab, fault, request, options);
      const replaced = await this.#stop((older) => injection.replaces(older), "replaced");
      await injection.start(() => this.#expire(injection));
      this.#setActive([injection, ...this.#active]);
      this.#announce("injected", fault.name);
      const maskedBy = this.#active
        .filter((other) => other.masks(injection))
        .map((other) => other.fault.name);
      return { injection, replaced, maskedBy };
    });
  }

  /** Clears the faults of this name, or all. */
  clear(name?: FaultName): Promise<FaultName[]> {
    return this.#inTurn(() =>
      this.#stop(({ fault }) => name === undefined || fault.name === name, "cleared"),
    );
  }

  async #stop(
    isWanted: (injection: Injection) => boolean,
    change: FaultEvent["change"],
  ): Promise<FaultName[]> {
    // Those that hold up calls go first, because waiting for a new registration makes calls.
    const holdsCalls = ({ effect }: Injection): number =>
      Number(effect.onCall !== undefined || effect.stage === "port");
    const wanted = this.#active.filter(isWanted).sort((a, b) => holdsCalls(b) - holdsCalls(a));
    for (const injection of wanted) {
      await injection.stop();
      this.#drop(injection, change);
    }
    return wanted.map(({ fault }) => fault.name);
  }

  #expire(injection: Injection): void {
    this.#inTurn(() => this.#stop((other) => other === injection, "expired")).catch((error) =>
      this.lab.events.emit({ event: "error", during: "lab", ...describeError(error) }),
    );
  }

  #drop(injection: Injection, change: FaultEvent["change"]): void {
    this.#setActive(this.#active.filter((other) => other !== injection));
    this.#announce(change, injection.fault.name);
  }

  #setActive(active: Injection[]): void {
    this.#active = active;
    this.#stopIntercepting?.();
    if (active.length === 0) return;
    this.#stopIntercepting = this.lab.dispatcher.intercept((exchange, next) =>
      this.#intercept(exchange, next),
    );
  }

  /** A call meets one fault at most of each stage. */
  #intercept(exchange: Exchange, backend: () => Promise<Reply | undefined>): Promise<Reply | undefined> {
    const met = ["delay", "reply"].flatMap(
      (stage) => this.#active.find((one) => one.effect.stage === stage && one.meets(exchange)) ?? [],
    );
    if (met.length > 0 && this.claim?.by !== "mystery")
      exchange.fault = met.map(({ fault }) => fault.name).join(", ");
    for (const injection of met) if (injection.isSpent) this.#drop(injection, "spent");
    const pass = ([first, ...rest]: Injection[]): Promise<Reply | undefined> =>
      first?.effect.onCall ? first.effect.onCall(exchange, () => pass(rest), first.context) : backend();
    return pass(met);
  }

  #announce(change: FaultEvent["change"], name?: FaultName): void {
    const { state } = this;
    if (this.lab.signal.aborted) return;
    this.lab.events.emit({ event: "fault", change, name: state.mystery ? undefined : name, ...state });
  }
}
