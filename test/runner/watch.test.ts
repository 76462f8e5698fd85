import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { watch } from "chokidar";
import { expect, onTestFinished, test, vi } from "vitest";
import { SaveWatcher } from "../../lab/runner/watch.js";
import { folderWith, save } from "../support/cli.js";

vi.mock("chokidar", { spy: true });

function watching(files: Record<string, string>) {
  const folder = folderWith(files);
  const saved: string[] = [];
  const watcher = new SaveWatcher(
    (noticed) => saved.push(...noticed.files.map((file) => relative(folder, file))),
    (error) => saved.push(String(error)),
  );
  onTestFinished(() => watcher.close());
  const sees = async (...names: string[]) => {
    await expect.poll(() => saved.toSorted()).toEqual(names);
    saved.length = 0;
  };
  return { folder, watcher, sees, at: (name: string) => join(folder, name) };
}

test("sees each way of saving a file once, and only the files that it follows", async () => {
  const { watcher, sees, at } = watching({ "a.ts": "1", "b.ts": "1" });
  await watcher.follow({ files: [at("a.ts")] });
  save(at("b.ts"), "2");
  save(at("a.ts"), "2");
  await sees("a.ts");
  save(at("a.ts"), "3");
  await sees("a.ts");
  writeFileSync(at("a.ts"), "4");
  await sees("a.ts");
  renameSync(at("a.ts"), at("a.ts~"));
  writeFileSync(at("a.ts"), "5");
  await sees("a.ts");

  await watcher.follow({ files: [at("b.ts")] });
  save(at("a.ts"), "6");
  rmSync(at("b.ts"));
  await sees("b.ts");
});

test("follows folders with a filter, through their creation, removal and return", async () => {
  const { watcher, sees, at } = watching({});
  await watcher.follow({ folders: [at("examples")], filter: (file) => file.endsWith(".yaml") });
  for (const name of ["notes.txt", ".hidden/a.yaml", "node_modules/a.yaml", "deep/a.yaml"]) {
    save(at(`examples/${name}`), "1");
  }
  await sees("examples/deep/a.yaml");
  rmSync(at("examples"), { recursive: true });
  await sees("examples/deep/a.yaml");
  save(at("examples/b.yaml"), "1");
  await sees("examples/b.yaml");
});

test("skips hidden folders and node_modules where one watch covers the whole tree, as on macOS", async () => {
  const chokidar = await vi.importActual<typeof import("chokidar")>("chokidar");
  vi.mocked(watch).mockImplementationOnce((paths, options) =>
    chokidar.watch(paths, { ...options, backend: "native-recursive" }),
  );
  const names = [".venv/lib/a.py", "node_modules/a/index.js", "src/main.py"];
  const { folder, watcher, sees, at } = watching(Object.fromEntries(names.map((name) => [name, "1"])));
  await watcher.follow({ folders: [folder] });
  for (const name of names) writeFileSync(at(name), "2");
  await sees("src/main.py");
});

test("keeps following a file whose folder is replaced at once, as by git checkout", async () => {
  const { watcher, sees, at } = watching({ "rules/a.ts": "1" });
  await watcher.follow({ files: [at("rules/a.ts")] });
  rmSync(at("rules"), { recursive: true });
  mkdirSync(at("rules"));
  writeFileSync(at("rules/a.ts"), "2");
  await sees("rules/a.ts");
  save(at("rules/a.ts"), "3");
  await sees("rules/a.ts");
});
