import { colour, printableBlock, printJson } from "../../lab/output/terminal.js";
import { describeError } from "../../lab/system/errors.js";

/** Says why a command could not run: on stderr, and on stdout too for a reader of `--json`. */
export function printFailure(error: unknown): void {
  const { message, fix } = describeError(error);
  if (process.argv.includes("--json")) printJson({ event: "error", message, fix });
  console.error(`${colour.red("error:")} ${printableBlock(message)}`);
  if (fix) console.error(printableBlock(fix, "  "));
  if (process.env.HOOKLAB_DEBUG) console.error(error);
}
