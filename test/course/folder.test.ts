import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { CourseFolder } from "../../lab/course/folder.js";
import { packageFile } from "../../lab/system/package-files.js";
import { folderWith, hooklab, save } from "../support/cli.js";

const WEBHOOK = "07-workloads/webhook.ts";
const PROGRESS = "course-progress.json";
const starter = readFileSync(packageFile("exercises/07-workloads/starter/webhook.ts"), "utf8");

function course(files = {}) {
  const cwd = folderWith(files);
  if (Object.keys(files).length === 0) new CourseFolder(cwd).install();
  return {
    cwd,
    learn: (...args: string[]) => hooklab(["learn", ...args], { cwd }),
    read: (file: string) => readFileSync(join(cwd, file), "utf8"),
    write: (file: string, text: string) => save(join(cwd, file), text),
    backups: () => (existsSync(join(cwd, "backups")) ? readdirSync(join(cwd, "backups")) : []),
  };
}

/** Makes the folder look as if an older course, with this starter, had written it. */
function fromOlderCourse({ read, write }, older: string) {
  const progress = JSON.parse(read(PROGRESS));
  progress.exercises["07-workloads"].starter["webhook.ts"] = createHash("sha256")
    .update(older)
    .digest("hex")
    .slice(0, 16);
  write(PROGRESS, JSON.stringify(progress));
  write(WEBHOOK, older);
}

describe("the learner's folder", () => {
  test("is made in ./hooklab-course, without solutions, and is found from below", async () => {
    const cwd = folderWith();
    await hooklab(["learn", "hint", "envelope"], { cwd });
    const exercise = join(cwd, "hooklab-course/03-envelope");
    expect(readdirSync(exercise).sort()).toEqual(["README.md", "reply.ts", "rule.ts"]);
    const { stdout } = await hooklab(["learn", "hint", "3"], { cwd: exercise });
    expect(stdout).toMatch(/Hint 1 of 2.*Hint 2 of 2.*hooklab learn solution 03-envelope/s);
  });

  test("has editor types with nothing installed", async () => {
    const { cwd, write } = course();
    write(WEBHOOK, starter.replace("pod?.containers", "pod?.contaners"));
    const { stdout } = await execa(packageFile("node_modules/.bin/tsc"), { cwd, reject: false });
    expect(stdout.trim().split("\n")).toEqual([
      expect.stringMatching(/07-workloads.*Did you mean 'containers'/),
    ]);
  });

  test("is never a folder with other files", async () => {
    const { cwd, learn } = course({ "notes.txt": "mine" });
    const { stderr, exitCode } = await learn("hint", "--dir", ".");
    expect([stderr, exitCode]).toEqual([expect.stringContaining("holds other files"), 2]);
    expect(readdirSync(cwd)).toEqual(["notes.txt"]);
  });

  test("an unknown exercise gets a suggestion", async () => {
    const { stderr, exitCode } = await course().learn("solution", "03-envelop");
    expect([stderr, exitCode]).toEqual([expect.stringContaining("Did you mean 03-envelope?"), 2]);
  });
});

describe("the learner's work", () => {
  test("reset keeps a copy each time, and none of an untouched starter", async () => {
    const { cwd, learn, read, write, backups } = course();
    await learn("reset", "7");
    expect(backups()).toEqual([]);
    for (const work of ["first", "second"]) {
      write(WEBHOOK, work);
      write("07-workloads/notes/own.txt", work);
      const { backup } = JSON.parse((await learn("reset", "7", "--json")).stdout);
      expect(["webhook.ts", "notes/own.txt"].map((file) => readFileSync(join(backup, file), "utf8"))).toEqual(
        [work, work],
      );
    }
    expect(backups()).toHaveLength(2);
    expect(read(WEBHOOK)).toBe(starter);
    expect(existsSync(join(cwd, "07-workloads/notes/own.txt"))).toBe(false);
  });

  test("reset does not reach through links", async () => {
    const { cwd, learn, read } = course();
    const elsewhere = folderWith({ "webhook.ts": "mine" });
    rmSync(join(cwd, WEBHOOK));
    symlinkSync(join(elsewhere, "webhook.ts"), join(cwd, WEBHOOK));
    symlinkSync(elsewhere, join(cwd, "07-workloads/linked"));
    await learn("reset", "7");
    expect([read(WEBHOOK), readFileSync(join(elsewhere, "webhook.ts"), "utf8")]).toEqual([starter, "mine"]);
  });

  test("an update replaces an untouched starter without a word", async () => {
    const folder = course();
    fromOlderCourse(folder, "older");
    expect((await folder.learn("hint")).stderr).toBe("");
    expect([folder.read(WEBHOOK), folder.backups()]).toEqual([starter, []]);
  });

  test("an update to an edited file keeps a copy, and other edits stay", async () => {
    const folder = course();
    fromOlderCourse(folder, "older");
    folder.write(WEBHOOK, "mine");
    folder.write("10-volume/webhook.ts", "mine too");
    const { stderr } = await folder.learn("hint");
    const [backup] = folder.backups();
    expect(stderr).toContain(`Your work is in ${join(folder.cwd, "backups", backup)}`);
    expect([WEBHOOK, `backups/${backup}/webhook.ts`, "10-volume/webhook.ts"].map(folder.read)).toEqual([
      starter,
      "mine",
      "mine too",
    ]);
  });

  test("survives the loss of the progress file", async () => {
    const { cwd, learn, read, write } = course();
    write(WEBHOOK, "mine");
    rmSync(join(cwd, PROGRESS));
    await learn("hint");
    expect([read(WEBHOOK), existsSync(join(cwd, "hooklab-course"))]).toEqual(["mine", false]);
  });
});

describe("the progress file", () => {
  test.each([
    ["cut short", '{"version": 1, "exer', "is damaged"],
    ["empty", "", "is damaged"],
    ["of another shape", '{"version": 1, "exercises": {"03-envelope": {"saves": 4}}}', "is damaged"],
    ["newer", '{"version": 2, "lessons": []}', "has format 2"],
  ])("is left as it is when %s", async (_state, content, message) => {
    const { cwd, learn, read } = course();
    writeFileSync(join(cwd, PROGRESS), content);
    for (const args of [[], ["reset", "3"]]) {
      const { stderr, exitCode } = await learn(...args);
      expect([stderr, exitCode]).toEqual([expect.stringContaining(`${PROGRESS} ${message}`), 2]);
    }
    expect(read(PROGRESS)).toBe(content);
  });

  test("format 1 opens, also with a BOM and CRLF, and makes a notebook whose cells stay text", async () => {
    const content = readFileSync(new URL("progress-1.json", import.meta.url), "utf8");
    const { learn } = course({ [PROGRESS]: `\uFEFF${content.replaceAll("\n", "\r\n")}` });
    expect((await learn("list")).stdout).toMatch(/03-envelope +done.*→ +05-wrong-uid +to do.*1 of 24 done/s);
    const { stdout } = await learn("report");
    expect(stdout).toContain("| 03-envelope | The review envelope, by hand | passed on 2027-01-02 | 2 |");
    expect(stdout).toContain("| timeout | failed-call | no | a \\| b \\<img src=x\\> |");
    expect(stdout).toContain("| 03-envelope | Save to check result, median of 3 | 30 ms |");
    expect(stdout).toContain("| 06-cycle | Save to decision, median | 15 ms |");
  });
});
