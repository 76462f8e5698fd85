import { delimiter, relative } from "node:path";
import type { Command } from "commander";
import { EXERCISES, exerciseNamed, solutionOf, summarize } from "../lab/course/catalog.js";
import { CourseFolder } from "../lab/course/folder.js";
import { formatNotebook, notebookOf } from "../lab/course/notebook.js";
import { BIN_FOLDER } from "../lab/course/project.js";
import { checkExercise, resetExercise, revealHint } from "../lab/course/remote.js";
import { formatHints, formatList, formatProof, formatResult, formatSolution } from "../lab/course/text.js";
import { colour, print, printable, printJson } from "../lab/output/terminal.js";
import { findExecutable, pathFolders } from "../lab/programs/executables.js";
import { shellWord } from "../lab/system/shell.js";
import { port, withExamples } from "./support/options.js";

interface Options {
  dir?: string;
  json?: boolean;
  port?: number;
  dashboard?: boolean;
}

type Action = (folder: CourseFolder, name: string, options: Options) => unknown;

const NAME = ["[name]", "an exercise's name or number (default: the one that was open last)"] as const;

export function define(command: Command): void {
  const withOptions = (target: Command): Command =>
    target
      .option("--dir <folder>", "the course's folder (default: the one you are in, else ./hooklab-course)")
      .option("--json", "print JSON");
  const run = (target: Command, action: Action): Command =>
    withOptions(target).action(async () => {
      const options = target.optsWithGlobals<Options>();
      const folder = CourseFolder.locate(options.dir);
      const [name] = target.processedArgs;
      await action(folder, name === undefined ? folder.current : exerciseNamed(name), options);
    });
  const subcommand = (name: string, summary: string, example: string): Command =>
    withExamples(command.command(name).description(summary), `hooklab learn ${name} ${example}`);

  run(command.argument(...NAME), learn)
    .option("--port <port>", "where hooks are served; 0 takes a free port (default: 8443 if free)", port)
    .option("--no-dashboard", "do not serve the dashboard");
  run(subcommand("list", "show the exercises and your progress", "--json"), list);
  run(subcommand("check", "check an exercise once", "7").argument(...NAME), check);
  run(subcommand("hint", "reveal one more hint", "json-patch").argument(...NAME), hint);
  run(
    subcommand("reset", "start an exercise again, keeping a copy of your work", "09-json-patch").argument(
      ...NAME,
    ),
    reset,
  );
  run(
    subcommand("solution", "print a solution; your files stay as they are", "9").argument(...NAME),
    solution,
  );
  run(subcommand("report", "print your lab notebook in Markdown", "> notebook.md"), report);
  subcommand("verify", "prove that starters and cheats fail and solutions pass", "7 8")
    .argument("[names...]", "exercises (default: all)")
    .option("--json", "print JSON")
    .action((names: string[], _options, self: Command) => verify(names, self.optsWithGlobals()));
  withExamples(command, "hooklab learn", "hooklab learn 9", "hooklab learn report > notebook.md");
}

async function learn(folder: CourseFolder, name: string, { json, port, dashboard }: Options): Promise<void> {
  install(folder);
  const [
    { Session },
    { Terminal },
    { EventStream },
    { runUntilInterrupted },
    { History },
    { startDashboard },
  ] = await Promise.all([
    import("../lab/course/session.js"),
    import("../lab/course/terminal.js"),
    import("../lab/session/events.js"),
    import("../lab/session/foreground.js"),
    import("../lab/dashboard/history.js"),
    import("../lab/dashboard/dashboard.js"),
  ]);
  const events = new EventStream();
  const history = dashboard ? new History(events) : undefined;
  if (json) events.subscribe(printJson);
  else print(`Starting a cluster for the course in ${printable(folder.path)}`);
  const session = await Session.start(folder, { events, port });
  const { lab } = session;
  await runUntilInterrupted(lab, async () => {
    const address = history ? (await startDashboard(lab, history)).url : null;
    if (!json) new Terminal(session, describeSetUp(folder, address)).listen();
    await session.check(name);
    const { kubeconfig, url, workspace } = lab;
    events.emit({
      event: "ready",
      kubeconfig,
      url,
      dashboard: address,
      hooks: workspace.hooks,
      ms: performance.now(),
    });
  });
}

function describeSetUp({ path }: CourseFolder, dashboard: string | null): string {
  // npm puts its own folders on the PATH of this process alone.
  const shellFolders = pathFolders().filter((folder) => !folder.endsWith(BIN_FOLDER));
  const commands = [
    `cd ${shellWord(path)}`,
    ...(findExecutable("hooklab", shellFolders) ? [] : [`export PATH="$PWD/${BIN_FOLDER}${delimiter}$PATH"`]),
  ];
  return [
    `${colour.bold("Leave this running.")} Edit files and run commands in a second terminal:`,
    ...commands.map((line) => `  ${colour.cyan(printable(line))}`),
    ...(dashboard ? [`The page is also in your browser, at ${dashboard}`] : []),
  ].join("\n");
}

function install(folder: CourseFolder): void {
  for (const backup of folder.install())
    console.error(`The course has changed a file that you had edited. Your work is in ${printable(backup)}`);
}

function list(folder: CourseFolder, current: string, { json }: Options): void {
  const exercises = summarize(folder.progress.read());
  if (json) printJson({ current, exercises });
  else print(formatList(exercises, current));
}

async function check(folder: CourseFolder, name: string, { json }: Options): Promise<void> {
  install(folder);
  const result = await checkExercise(folder, name);
  process.exitCode = { passed: 0, failed: 1, skipped: 2 }[result.outcome];
  if (json) printJson(result);
  else print(formatResult(result));
}

async function hint(folder: CourseFolder, name: string, { json }: Options): Promise<void> {
  install(folder);
  const hints = await revealHint(folder, name);
  if (json) printJson({ exercise: name, hints });
  else print(formatHints(name, hints));
}

async function reset(folder: CourseFolder, name: string, { json }: Options): Promise<void> {
  install(folder);
  const backup = await resetExercise(folder, name);
  if (json) return printJson({ exercise: name, backup });
  print(`${name} is as it started.${backup ? ` Your work is in ${printable(relative(".", backup))}` : ""}`);
}

function solution(_folder: CourseFolder, name: string, { json }: Options): void {
  const files = solutionOf(name);
  if (json) printJson({ exercise: name, files: Object.fromEntries(files) });
  else print(formatSolution(name, files));
}

function report(folder: CourseFolder, _name: string, { json }: Options): void {
  const notebook = notebookOf(folder.progress.read());
  if (json) printJson(notebook);
  else print(formatNotebook(notebook));
}

async function verify(names: string[], { json }: Options): Promise<void> {
  const chosen = names.length > 0 ? names.map(exerciseNamed) : EXERCISES;
  const { verifyCourse } = await import("../lab/course/verify.js");
  const proofs = await verifyCourse(chosen, (proof) => json || print(formatProof(proof)));
  process.exitCode = Number(proofs.some(({ problems }) => problems.length > 0));
  if (json) printJson({ proofs });
}
