import { symlinkSync, truncateSync } from "node:fs";
import { join, relative } from "node:path";
import { describe, expect, test } from "vitest";
import { parseManifests } from "../../lab/manifests/parse.js";
import { readManifests } from "../../lab/manifests/read.js";
import { folderWith } from "../support/cli.js";

const pod = (name) => `apiVersion: v1\nkind: Pod\nmetadata:\n  name: ${name}\n`;
const summary = (text) =>
  parseManifests(text, "in.yaml").map(({ line, object }) => `${line} ${object.apiVersion} ${object.kind}`);

describe("lists", () => {
  test.each([
    [
      "plain YAML",
      "apiVersion: v1\nkind: List\nitems:\n- apiVersion: v1\n  kind: Pod\n# next\n- apiVersion: a/v1\n  kind: B\n",
    ],
    [
      "YAML with anchors",
      "apiVersion: &v v1\nkind: List\nitems:\n- apiVersion: *v\n  kind: Pod\n-\n  {apiVersion: a/v1, kind: B}\n",
    ],
    [
      "JSON",
      '{"apiVersion": "v1",\n"kind": "List",\n"items": [\n{"apiVersion": "v1", "kind": "Pod", "x": [{}]},\n\n\n{"apiVersion": "a/v1", "kind": "B"}]}',
    ],
  ])("are unpacked with the line of each item: %s", (_name, text) => {
    expect(summary(text)).toEqual(["4 v1 Pod", "7 a/v1 B"]);
  });

  test("the items of a typed list get its type", () => {
    expect(summary("apiVersion: apps/v1\nkind: DeploymentList\nitems:\n- metadata: {}\n")).toEqual([
      "4 apps/v1 Deployment",
    ]);
  });

  test("an empty list holds nothing, and a kind that only ends in List is an object", () => {
    expect(summary("apiVersion: v1\nkind: List\nitems:\n---\napiVersion: a/v1\nkind: AllowList\n")).toEqual([
      "5 a/v1 AllowList",
    ]);
  });
});

test.each([
  ["replicas: 3\n", "in.yaml:1: not a Kubernetes object: it has no `kind`", /leave this file out/],
  [
    `${pod("a")}---\napiversion: v1\nkind: Pod\n`,
    "in.yaml:6: not a Kubernetes object: it has no `apiVersion`",
    /Spell `apiversion`/,
  ],
  ["- a\n", "in.yaml:1: expected a Kubernetes object, but found a list", /---/],
  [pod("no"), "in.yaml:1: `metadata.name` reads as false, not as text", /quotes/],
])("refuses what is not an object: %j", (text, message, fix) => {
  expect(() => parseManifests(text, "in.yaml")).toThrow(
    expect.objectContaining({ message, fix: expect.stringMatching(fix) }),
  );
});

describe("paths", () => {
  test("a folder is read to any depth in the order of names, each file once", async () => {
    const folder = folderWith({
      "b.YAML": pod("b"),
      "a/z.yml": pod("z"),
      "c.json": '{"apiVersion": "v1", "kind": "Pod"}',
      "notes.txt": "not YAML: [",
      ".git/x.yaml": "[",
      "node_modules/x.yaml": "[",
    });
    symlinkSync(folder, join(folder, "a/loop"));
    const found = await readManifests([folder, join(folder, "c.json")]);
    expect(found.map(({ file }) => relative(folder, file))).toEqual(["a/z.yml", "b.YAML", "c.json"]);
  });

  test("a named file is read whatever its name and size", async () => {
    const folder = folderWith({ rendered: `${pod("a")}data: ${"é".repeat(400_000)}\n` });
    const [{ object }] = await readManifests([join(folder, "rendered")]);
    expect(object.data).toBe("é".repeat(400_000));
  });

  test("a misspelt name and a source file each get their own advice", async () => {
    const folder = folderWith({ "pod.yaml": pod("a"), "webhook.ts": "// A hook\nhook({\n  name: 1,\n});\n" });
    const fixFor = (name: string) => readManifests([join(folder, name)]).catch(({ fix }) => fix);
    expect(await fixFor("pod.yml")).toBe(`Did you mean ${join(folder, "pod.yaml")}?`);
    expect(await fixFor("service.yaml")).toBe("Check the path.");
    expect(await fixFor("webhook.ts")).toContain("source code");
  });

  test("a missing file, a broken link and an oversized file are errors", async () => {
    const folder = folderWith({ "big.yaml": "", "linked/a.yaml": pod("a") });
    truncateSync(join(folder, "big.yaml"), 257 * 1024 * 1024);
    symlinkSync("gone", join(folder, "linked/b.yaml"));
    await expect(readManifests([join(folder, "gone.yaml")])).rejects.toThrow(
      "gone.yaml: no such file or folder",
    );
    await expect(readManifests([join(folder, "linked")])).rejects.toThrow("b.yaml: no such file or folder");
    await expect(readManifests([join(folder, "big.yaml")])).rejects.toThrow(
      "big.yaml: larger than the limit of 256 MiB",
    );
  });
});
