import { join } from "node:path";
import { type Command, Option } from "commander";
import { formatTable } from "../lab/output/table.js";
import { colour, print, printable, printableBlock, printJson } from "../lab/output/terminal.js";
import { formatNote, formatVerdict } from "../lab/output/verdicts.js";
import { defaultPkiFolder } from "../lab/ship/certificate-folder.js";
import { type ExportOptions, prepareExport } from "../lab/ship/export.js";
import { writeExport } from "../lab/ship/export-folder.js";
import { deployNotes, deploySteps } from "../lab/ship/instructions.js";
import type { Rehearsal } from "../lab/ship/rehearsal.js";
import { repeated, withExamples } from "./support/options.js";

interface Options extends ExportOptions {
  out: string;
  force?: boolean;
  verify?: boolean;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .argument("[paths...]", "webhook files, or folders with a webhook.ts", ["."])
    .option("-o, --out <folder>", "where to write", "deploy")
    .option("--name <name>", "the name of the Deployment and Service (default: the webhook's folder)")
    .option("-n, --namespace <name>", "their namespace (default: the same name)")
    .option("--image <image>", "the image (default: the name, tagged with the bundle's checksum)")
    .addOption(
      new Option("--certs <source>", "where the certificate comes from")
        .choices(["cert-manager", "secret"])
        .default("cert-manager"),
    )
    .addOption(
      new Option("--ca <file>", "the CA behind your Secret (default: that of hooklab pki)").implies({
        certs: "secret",
      }),
    )
    .option("--host <host>", "a further name for the certificate; may be repeated", repeated)
    .option(
      "--exempt <namespace>",
      "a further namespace that no hook is called in; may be repeated",
      repeated,
    )
    .option("--include <path>", "a file or folder that the code reads at run time; may be repeated", repeated)
    .option("--fail-open", "allow, instead of deny, when an admission handler fails")
    .option("--verify", "rehearse the export on a real apiserver")
    .option("--force", "overwrite files that you have edited")
    .option("--json", "print JSON")
    .action(run);
  withExamples(
    command,
    "hooklab export --verify",
    "hooklab export --image registry.example.com/memlimit:1.0 --namespace webhooks",
    "hooklab export --certs secret",
  );
}

async function run(paths: string[], options: Options): Promise<void> {
  const exported = await prepareExport(paths, options);
  const kept = writeExport(options.out, exported.files, options);
  const pkiFolder = options.certs === "secret" && options.ca === undefined ? defaultPkiFolder() : undefined;
  const { name, namespace, image } = exported.plan;
  const files = [...exported.files.keys()]
    .filter((file) => !kept.includes(file))
    .sort()
    .map((file) => join(options.out, file));
  const steps = deploySteps(exported, options.out, options, pkiFolder);
  const notes = [
    ...kept.map(
      (file) =>
        `Kept your edits in ${join(options.out, file)}${options.verify ? ", which --verify does not try" : ""}.`,
    ),
    ...exported.warnings,
    ...deployNotes(exported, paths),
  ];
  if (!options.json) print(`${colour.bold("Wrote")}\n${printableBlock(files.join("\n"), "  ")}\n`);

  const verify = options.verify
    ? await (await import("../lab/ship/rehearsal.js")).rehearse(exported)
    : undefined;
  process.exitCode = verify?.ok === false ? 1 : 0;
  if (options.json) return printJson({ name, namespace, image, files, steps, notes, verify });
  if (verify) printRehearsal(verify);
  if (verify?.ok !== false) print(`${colour.bold("To deploy")}\n${printableBlock(steps.join("\n"), "  ")}\n`);
  for (const note of notes) print(formatNote(note));
}

function printRehearsal({ checks, examples }: Rehearsal): void {
  print(colour.bold("Rehearsed on a real apiserver"));
  const rows = checks.map(({ name, ok, detail }) => [
    ok ? colour.green("ok") : colour.red("failed"),
    name,
    printable(detail),
  ]);
  print(formatTable(rows, "  "));
  const fix = checks.at(-1)?.fix;
  if (fix) print(printableBlock(fix, "    "));
  const verdicts = examples.map(({ name, verdict, message = "" }) => [
    printable(name),
    // The apiserver does not say whether it patched an object, or called a hook at all.
    verdict === "allowed" ? colour.green("admitted") : formatVerdict(verdict),
    colour.dim(printable(message)),
  ]);
  print(verdicts.length > 0 ? `${formatTable(verdicts, "    ")}\n` : "");
}
