import { type Command, InvalidArgumentError } from "commander";
import { askLab } from "../lab/control/client.js";
import { formatCleared, formatInjected, formatLesson, formatListing } from "../lab/faults/fault-text.js";
import type { FaultListing } from "../lab/faults/methods.js";
import { checkRequest } from "../lab/faults/request.js";
import { FAULTS, faultNamed } from "../lab/faults/table.js";
import { print, printJson } from "../lab/output/terminal.js";
import { parseDuration } from "../lab/system/duration.js";
import { LabError } from "../lab/system/errors.js";
import { wholeNumber, withExamples } from "./support/options.js";

interface FaultOptions {
  hook?: string;
  once?: boolean;
  for?: number;
  rate?: number;
  seed?: number;
  delay?: number;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .usage("NAME [options] | clear [NAME] | list [NAME]")
    .argument("[name]", "the fault to inject; or clear; or list, which is the default")
    .argument("[only]", "after clear or list: just this fault")
    .option("--hook <name>", "only this hook")
    .option("--once", "only the next call")
    .option("--for <duration>", "clear it after this long, such as 30s", parseDuration)
    .option("--rate <share>", "only this share of calls, such as 0.2", share)
    .option("--seed <number>", "which calls --rate picks (default: 1)", wholeNumber(0))
    .option("--delay <duration>", "for latency (default: 2s, less under a short timeout)", parseDuration)
    .option("--json", "print the result as JSON")
    .action(async (name = "list", only: string | undefined, { json, ...limits }: FaultOptions) => {
      const show = <T>(result: T, format: (result: T) => string): void =>
        json ? printJson(result) : print(format(result));
      if (name !== "list" && name !== "clear") {
        if (only) throw new LabError("Faults are injected one at a time.", "Run the command once for each.");
        const { for: forMs, delay: delayMs, ...rest } = limits;
        const request = { name, forMs, delayMs, ...rest };
        checkRequest(request);
        return show(await askLab("injectFault", request), formatInjected);
      }
      const [stray] = Object.keys(limits);
      if (stray)
        throw new LabError(`--${stray} does not go with \`fault ${name}\`.`, "Give it with a fault's name.");
      if (name === "clear") show(await askLab("clearFaults", { name: only }), formatCleared);
      else if (only) show(faultNamed(only), formatLesson);
      else show(await askLab("listFaults", {}).catch(listingWithoutLab), formatListing);
    });
  withExamples(
    command,
    "hooklab fault expired-cert --for 30s",
    "hooklab fault http-500 --rate 0.2 --hook memlimit.academy.local",
    "hooklab fault list wrong-uid",
    "hooklab fault clear",
  );
}

function listingWithoutLab(): FaultListing {
  return { faults: [...FAULTS], active: [], mystery: false, drill: false };
}

function share(text: string): number {
  if (/^\d*\.?\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Expected a number above 0 and at most 1, such as 0.2.");
}
