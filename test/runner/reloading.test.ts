import { closeSync, openSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { ESM, isRunning, startModules, webhook } from "./support.js";

const word = (text: string) => `export const word: string = "${text}";`;

describe.each([
  ["ES modules", ESM],
  ["CommonJS", { "package.json": "{}" }],
])("in a project of %s", (_name, project) => {
  test("follows the import graph: outside the folder, JSON, tsconfig paths, moved and new files", async () => {
    const imports = 'import { word } from "./middle.js"; import data from "./data.json";';
    const lab = await startModules(
      {
        ...project,
        "tsconfig.json": '{ "compilerOptions": { "paths": { "@shared/*": ["./shared/*"] } } }',
        "my hook/webhook.ts": webhook("return deny(word + data.n);", imports),
        "my hook/middle.ts": 'export { word } from "@shared/word";',
        "my hook/data.json": '{ "n": 1 }',
        "shared/word.ts": word("a"),
      },
      { paths: ["my hook"] },
    );
    expect(lab.backend.folders).toEqual([join(lab.folder, "my hook")]);
    expect(await lab.decide()).toBe("a1");
    lab.save("shared/word.ts", word("b"));
    await lab.decides("b1");
    expect(lab.reloads).toMatchObject([{ files: [join(lab.folder, "shared/word.ts")], version: 2 }]);
    lab.save("my hook/data.json", '{ "n": 2 }');
    await lab.decides("b2");
    expect(lab.errors()).toEqual([]);

    rmSync(join(lab.folder, "shared/word.ts"));
    await expect.poll(lab.errors).toMatchObject([{ file: join(lab.folder, "my hook/middle.ts"), line: 1 }]);
    expect(lab.errors()[0].message).toContain('Cannot find "@shared/word"');
    lab.save("shared/word/index.ts", word("c"));
    await lab.decides("c2");

    lab.save("my hook/middle.ts", 'export { word } from "./not/there/yet.js";');
    await expect.poll(lab.errors).toHaveLength(2);
    lab.save("my hook/not/there/yet.ts", word("d"));
    await lab.decides("d2");
  });

  test("a syntax error names its place, and the last good code serves even after its process ends", async () => {
    const lab = await startModules({
      ...project,
      "webhook.ts": webhook(
        'if (pod === "exit") process.exit(3); return deny(word);',
        'import { word } from "./word.js";',
      ),
      "word.ts": word("good"),
    });
    lab.save("word.ts", "\nexport const word = ;");
    await expect.poll(lab.errors).toEqual([
      {
        event: "error",
        during: "load",
        file: join(lab.folder, "word.ts"),
        line: 2,
        column: 21,
        message: 'Unexpected ";". The last good code (version 1) is still serving.',
      },
    ]);
    expect(await lab.decide("exit")).toContain("the handler's process exited with status 3");
    expect(await lab.decide()).toBe("good");
    lab.save("word.ts", word("fixed"));
    await lab.decides("fixed");
  });

  test("each version runs its top level once, and keeps import.meta.url and stacks clean", async () => {
    const source = (text: string) =>
      webhook(
        `if (pod === "throw") throw new Error("no"); return deny("${text} " + import.meta.url);`,
        `console.log("loading ${text}");`,
      );
    const lab = await startModules({ ...project, "webhook.ts": source("one") });
    const file = join(lab.folder, "webhook.ts");
    lab.save("webhook.ts", source("two"));
    await lab.decides(`two ${pathToFileURL(file)}`);
    const { failure, version } = await lab.call("throw");
    expect(version).toBe(2);
    expect(failure.stack.split("\n")).toEqual(["Error: no", expect.stringContaining(`${file}:4:`)]);
    expect(lab.output()).toEqual(["loading one", "loading two"]);
  });
});

test("the last save wins, in a burst and in a file written in pieces", async () => {
  const lab = await startModules({ ...ESM, "webhook.ts": webhook('return deny("start");') });
  const file = join(lab.folder, "webhook.ts");
  for (let count = 10; count <= 40; count++) {
    writeFileSync(file, webhook(`return deny("${count}");`));
    await lab.decide();
  }
  await lab.decides("40");

  const source = webhook('return deny("whole");');
  const handle = openSync(file, "w");
  writeSync(handle, source.slice(0, 90));
  await lab.decide();
  writeSync(handle, source.slice(90));
  closeSync(handle);
  await lab.decides("whole");
  lab.save("webhook.ts", webhook('return deny("last");'));
  await lab.decides("last");
  expect(lab.errors()).toEqual([]);
});

test("a call in flight finishes on the old code, whose process then ends", async () => {
  const waits = `console.log(process.pid);
    await new Promise((go) => process.once("SIGUSR2", go)); return deny("old");`;
  const lab = await startModules({ ...ESM, "webhook.ts": webhook(waits) });
  const inFlight = lab.decide();
  await expect.poll(lab.output).toHaveLength(1);
  lab.save("webhook.ts", webhook("return deny(word);", 'const word = await Promise.resolve("new");'));
  await expect.poll(() => lab.reloads).toHaveLength(1);
  expect(await lab.decide()).toBe("new");
  const pid = Number(lab.output()[0]);
  process.kill(pid, "SIGUSR2");
  expect(await inFlight).toBe("old");
  await expect.poll(() => isRunning(pid)).toBe(false);
});

test("stays up when the first load fails, and gets past an exit or a loop at the top level", async () => {
  const lab = await startModules({ ...ESM, "webhook.ts": webhook("", 'throw new Error("too early");') });
  expect(lab.backend.hooks).toEqual([]);
  expect(lab.errors()).toMatchObject([
    { message: "too early. No hook is served until a save loads.", line: 2 },
  ]);
  lab.save("webhook.ts", webhook("", "process.exit(4);"));
  await expect.poll(() => lab.errors()[1]?.message).toContain("exited with status 4 while it was loading");
  lab.save("loop.ts", 'console.log("looping"); for (;;);');
  lab.save("webhook.ts", webhook("return allow();", 'import "./loop.js";'));
  await expect.poll(lab.output).toContain("looping");
  lab.save("loop.ts", "export {};");
  await lab.decides("allowed");

  lab.save("loop.ts", 'console.log("looping again"); for (;;);');
  await expect.poll(lab.output).toContain("looping again");
  expect(await lab.decide()).toBe("allowed");
});

test("a package sees the environment that the code sets before importing it", async () => {
  const source = (before: string) =>
    webhook("return deny(mode);", `${before} import { mode } from "reads-mode";`);
  const lab = await startModules({
    ...ESM,
    "node_modules/reads-mode/package.json": '{ "type": "module", "exports": "./index.js" }',
    "node_modules/reads-mode/index.js":
      'console.log("package"); export const mode = process.env.MODE ?? "unset";',
    "mode.ts": 'process.env.MODE = "set";',
    "webhook.ts": source(""),
  });
  // The second line comes from the spare, which has loaded the package ahead of the save.
  await expect.poll(lab.output).toEqual(["package", "package"]);
  lab.save("webhook.ts", source('import "./mode.js";'));
  await expect.poll(() => lab.reloads).toHaveLength(1);
  expect(await lab.decide()).toBe("set");
});

test("a package that loads only under tsx survives a save", async () => {
  const source = (text: string) => webhook(`return deny(word + "${text}");`, 'import { word } from "loose";');
  const lab = await startModules({
    ...ESM,
    "node_modules/loose/package.json": '{ "type": "module", "exports": "./index.js" }',
    "node_modules/loose/index.js": 'export * from "./word";',
    "node_modules/loose/word.js": 'console.log("package"); export const word = "a";',
    "webhook.ts": source("1"),
  });
  await expect.poll(lab.output).toEqual(["package", "package"]);
  lab.save("webhook.ts", source("2"));
  await lab.decides("a2");
  expect(lab.errors()).toEqual([]);
});

test("a file that a handler imports later is followed too", async () => {
  const lab = await startModules({
    ...ESM,
    "webhook.ts": webhook('return deny((await import("./word.js")).word);'),
    "word.ts": word("a"),
  });
  expect(await lab.decide()).toBe("a");
  for (const text of ["b", "c"]) {
    lab.save("word.ts", word(text));
    await lab.decides(text);
  }
});

test("follows imports that cross between ES modules and CommonJS", async () => {
  const lab = await startModules({
    ...ESM,
    "webhook.ts": webhook(
      "return deny(old + n);",
      'import { old } from "./old/index.js"; import { n } from "./data.js";',
    ),
    "data.ts": `import { createRequire } from "node:module";
      export const { n } = createRequire(import.meta.url)("./data.json");`,
    "data.json": '{ "n": 1 }',
    "old/package.json": "{}",
    "old/index.ts": 'import { word } from "./word"; export const old = word;',
    "old/word.ts": word("a"),
  });
  lab.save("old/word.ts", word("b"));
  await lab.decides("b1");
  lab.save("data.json", '{ "n": 2 }');
  await lab.decides("b2");
  lab.save("old/index.ts", 'export const old = "c";');
  await lab.decides("c2");
  expect(lab.reloads).toHaveLength(3);
});

test("a save may bring the first CommonJS into a project of ES modules", async () => {
  const lab = await startModules({
    ...ESM,
    "webhook.ts": webhook("return allow();"),
    "old/package.json": "{}",
    "old/index.ts": 'import { word } from "./word"; export const old = word;',
    "old/word.ts": word("a"),
  });
  lab.save("webhook.ts", webhook("return deny(old);", 'import { old } from "./old/index.js";'));
  await lab.decides("a");
  lab.save("old/word.ts", word("b"));
  await lab.decides("b");
  expect(lab.errors()).toEqual([]);
});

test("a spare that has waited through a save serves that save too", async () => {
  const imports = 'import { word as a } from "./a.js"; import { word as b } from "./b.js";';
  const lab = await startModules({
    ...ESM,
    "webhook.ts": webhook("return deny(a + b);", imports),
    "a.ts": word("0"),
    "b.ts": word("0"),
  });
  for (const [file, text, decision] of [
    ["a", "1", "10"],
    ["b", "1", "11"],
    ["a", "2", "21"],
    ["b", "2", "22"],
  ]) {
    const before = lab.reloads.length;
    lab.save(`${file}.ts`, word(text));
    await expect.poll(() => lab.reloads).toHaveLength(before + 1);
    expect(await lab.decide()).toBe(decision);
  }
});

test("a save of tsconfig.json takes effect", async () => {
  const tsconfig = (file: string) => JSON.stringify({ compilerOptions: { paths: { word: [file] } } });
  const lab = await startModules({
    ...ESM,
    "tsconfig.json": tsconfig("./a.ts"),
    "a.ts": word("a"),
    "b.ts": word("b"),
    "webhook.ts": webhook("return deny(word);", 'import { word } from "word";'),
  });
  lab.save("tsconfig.json", tsconfig("./b.ts"));
  await lab.decides("b");
});
