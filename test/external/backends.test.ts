import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { execBackend } from "../../lab/external/exec-backend.js";
import { describeDeath } from "../../lab/external/last-words.js";
import { programFiles } from "../../lab/external/program-files.js";
import { upstreamBackend } from "../../lab/external/upstream-backend.js";
import { findFreePort } from "../../lab/system/free-port.js";
import { isRunning, startBackend } from "../runner/support.js";
import { folderWith, save } from "../support/cli.js";
import { MANIFESTS, server } from "./support.js";

const SLOW_TO_STOP = 'process.on("SIGINT", () => setTimeout(process.exit, 300));';

function enter(files = {}) {
  const [before, folder] = [process.cwd(), folderWith({ "manifests.yaml": MANIFESTS, ...files })];
  process.chdir(folder);
  onTestFinished(() => process.chdir(before));
  return folder;
}

// The shell stays as the program's parent, as `go run` does.
const exec = (options = {}, context = {}) =>
  startBackend(
    execBackend({ command: "node server.cjs && true", config: ["manifests.yaml"], ...options }),
    context,
  );

test("restarts the whole process group on save, and no call fails meanwhile", async () => {
  enter({ "server.cjs": server("one") });
  const lab = await exec({}, { kubeconfig: "/the/kubeconfig" });
  expect(await lab.decide("url")).toBe("/check?timeout=10s");
  expect(await lab.decide("kubeconfig")).toBe("/the/kubeconfig");
  const pid = Number(await lab.decide("pid"));
  for (const [before, after] of [
    ["one", "two"],
    ["two", "three"],
  ]) {
    save("server.cjs", server(after));
    for (let decision = before; decision !== after; ) {
      decision = await lab.decide();
      expect([before, after]).toContain(decision);
    }
  }
  expect(lab.reloads.map(({ version }) => version)).toEqual([2, 3]);
  expect(lab.errors()).toEqual([]);
  await expect.poll(() => isRunning(pid)).toBe(false);

  const last = await lab.decide("pid");
  save("manifests.yaml", MANIFESTS.replace("[pods]", "[secrets]"));
  await expect.poll(() => lab.backend.hooks[0].rules[0].resources).toEqual(["secrets"]);
  expect(await lab.decide("pid")).toBe(last);
});

test("a program that does not start fails calls with its own words, and one that crashes comes back", async () => {
  const folder = enter({ "server.cjs": "\nconst = 1;" });
  const lab = await exec({ command: "node server.cjs 2>&1 | head -5; exit 1" });
  expect(lab.errors()).toMatchObject([{ during: "load", file: join(folder, "server.cjs"), line: 2 }]);
  expect(await lab.call()).toMatchObject({
    status: 502,
    body: expect.stringMatching(/status 1:\n[\s\S]*SyntaxError/),
  });

  save("manifests.yaml", MANIFESTS.replace("[pods]", "[secrets]"));
  await expect.poll(() => lab.backend.hooks[0].rules[0].resources).toEqual(["secrets"]);
  expect(lab.reloads).toEqual([]);

  save("server.cjs", server("mended"));
  await expect.poll(() => lab.reloads).toHaveLength(1);
  expect((await lab.call("crash")).failure.message).toContain("out of luck");
  expect(await lab.decide()).toBe("mended");
});

test("a Python traceback is headed by its cause, and placed at the innermost frame of the user's own", () => {
  const files = ["app.py", "my rules.py", "venv/site-packages/yaml.py"];
  const folder = enter(Object.fromEntries(files.map((name) => [name, ""])));
  const frames = files.map((name, index) => `  File "${join(folder, name)}", line ${index + 1}, in <module>`);
  expect(describeDeath("exited with status 1", [...frames, "KeyError: 'a'"])).toMatchObject({
    message: ["The program exited with status 1: KeyError: 'a'", ...frames].join("\n"),
    file: join(folder, "my rules.py"),
    line: 2,
  });
});

test("a call that the program drops fails with the exception that it printed", async () => {
  enter({ "server.cjs": server("fine") });
  const lab = await exec({}, { watch: false });
  await expect
    .poll(async () => (await lab.call("throw")).body)
    .toBe("The program dropped the call: KeyError: 'spec'");
  expect(await lab.decide()).toBe("fine");
});

test("passes a reply through byte for byte, and hides the user's kubeconfig where there is no lab", async () => {
  enter({ "server.cjs": server("", { plain: true }) });
  const lab = await exec({ plain: true }, { watch: false });
  expect(await lab.call("raw")).toMatchObject({
    status: 418,
    body: Buffer.of(255, 0, 32),
    headers: { "content-type": "text/x-odd" },
  });
  expect(await lab.decide("kubeconfig")).toBe("/dev/null");
  await expect(exec({}, { watch: false })).rejects.toMatchObject({ fix: "Add --plain." });
});

test("serves a program with a fixed port and certificate folder, and keeps certificates that are there", async () => {
  const port = await findFreePort();
  const fixed = (message: string) =>
    `${server(message, { port: String(port), certificates: "certs" })}${SLOW_TO_STOP}`;
  enter({ "server.cjs": fixed("one") });
  const lab = await exec({ port, certDir: "certs" });
  expect(statSync("certs/tls.key").mode & 0o777).toBe(0o600);
  const certificate = readFileSync("certs/tls.crt", "utf8");
  for (const message of ["between", "two"]) {
    save("server.cjs", fixed(message));
    await lab.decides(message);
  }
  expect(lab.errors()).toEqual([]);

  const url = `https://127.0.0.1:${port}`;
  const front = await startBackend(upstreamBackend({ url, config: ["."], certDir: "certs" }));
  expect(await front.decide()).toBe("two");
  expect(readFileSync("certs/tls.crt", "utf8")).toBe(certificate);
  await expect(exec({ port }, { watch: false })).rejects.toThrow(
    `Another program is listening on port ${port}`,
  );
});

test("--upstream waits for a server that is not up yet, and keeps the URL's prefix", async () => {
  enter();
  const port = await findFreePort();
  const lab = await startBackend(
    upstreamBackend({ url: `http://localhost:${port}/v1/`, config: ["manifests.yaml"] }),
  );
  expect(lab.notices()).toEqual([expect.stringContaining("Nothing listens")]);
  expect(await lab.call()).toMatchObject({ status: 502, body: expect.stringContaining("ECONNREFUSED") });
  const upstream = createServer((request, response) => response.end(request.url)).listen(port, "127.0.0.1");
  onTestFinished(() => void upstream.close());
  await once(upstream, "listening");
  expect(String((await lab.call()).body)).toBe("/v1/check?timeout=10s");
  expect(() => upstreamBackend({ url: "localhost:9443", config: [] })).toThrow("is not an HTTP or HTTPS URL");
});

test.each([
  [[], ["main.go", "pkg/a.go", "go.mod", "app.py"]],
  [["*.go"], ["main.go", "pkg/a.go", "pkg/a_test.go", "vendor/b.go"]],
  [
    ["./pkg/**/*.go", "notes.txt"],
    ["pkg/a.go", "pkg/a_test.go", "notes.txt"],
  ],
  [["dist"], ["dist/app.js"]],
])("--watch %j restarts for %j", (patterns, expected) => {
  const names = [
    "main.go",
    "pkg/a.go",
    "pkg/a_test.go",
    "vendor/b.go",
    "go.mod",
    "app.py",
    "dist/app.js",
    "notes.txt",
  ];
  const folder = enter({ "dist/app.js": "" });
  const { holds } = programFiles(patterns);
  expect(names.filter((name) => holds(join(folder, name)))).toEqual(expected);
});
