import { resolve } from "node:path";
import { type Command, Option } from "commander";
import { colour, print, printable, printJson } from "../lab/output/terminal.js";
import { hasLocalInstall, TEMPLATES, type Template, writeProject } from "../lab/scaffold/project.js";
import { shellWord } from "../lab/system/shell.js";
import { withExamples } from "./support/options.js";

export function define(command: Command): void {
  command
    .argument("[dir]", "the project's folder, made if it is missing", ".")
    .addOption(
      new Option("-t, --template <kind>", "the kind of webhook").choices(TEMPLATES).default("validating"),
    )
    .option("--json", "print what was written as JSON")
    .action(async (directory: string, options: { template: Template; json?: boolean }) => {
      const project = await writeProject(directory, options.template);
      if (options.json)
        return printJson({ directory: resolve(directory), template: options.template, ...project });
      for (const name of project.written) print(`${colour.green("wrote")}  ${name}`);
      for (const name of project.kept) print(`${colour.dim("kept")}   ${name}`);
      print("\nStart the lab, then edit webhook.ts:");
      if (resolve(directory) !== process.cwd()) print(`  cd ${printable(shellWord(directory))}`);
      print(hasLocalInstall(directory) ? "  npx hooklab dev" : "  hooklab dev");
      print("\nFor types in your editor, and to run the test:");
      print(`  npm ${project.install.map(shellWord).join(" ")}`);
      print(project.kept.includes("package.json") ? "  npx vitest run" : "  npm test");
    });
  withExamples(command, "hooklab init", "hooklab init sidecar --template mutating");
}
