import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { folderWith, save } from "../support/cli.js";
import { startDev } from "../support/dev.js";

const PLANTED = {
  token: "planted-token-7f3a",
  password: "planted:pass-91c2",
  value: "planted-value-c4d8",
  olderValue: "planted-older-55e1",
  variable: "planted-variable-0b6e",
  inExample: "planted-example-2a9d",
};

// As careless as a handler can be: it prints, quotes, copies and throws all that it is given.
const WEBHOOK = `import { allow, authenticating, deny, mutating, validating } from "hooklab";
const plain = (object) => Object.values(object.data ?? {}).map(atob).join(" ") + JSON.stringify(object.spec ?? {});
export default [
  mutating({ name: "copy.academy.local", resources: ["secrets", "pods"], namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": "default" } },
    handle(request) {
      console.log(JSON.stringify(request));
      console.dir(request, { depth: null });
      console.error(plain(request.object));
      if (request.object.data) request.object.data.copy = Object.values(request.object.data)[0];
      return allow({ warnings: [plain(request.object)] });
    } }),
  validating({ name: "quote.academy.local", resources: ["secrets"], handle({ name, object }) {
    if (name === "thrown") throw new Error(plain(object));
    return name === "denied" ? deny(plain(object)) : allow();
  } }),
  authenticating({ name: "tokens.academy.local", handle({ token }) {
    const password = token.split(":").slice(2).join(":");
    console.log("checking", token, password);
    if (password) throw new Error("cannot bind with " + password);
    return deny("unknown: " + token);
  } }),
];`;

const secret = (name, value) =>
  JSON.stringify({ apiVersion: "v1", kind: "Secret", metadata: { name }, stringData: { key: value } });

test("no file or output of the lab holds a planted token, password or Secret value", async () => {
  const own = { "webhook.ts": WEBHOOK, "examples/denied.json": secret("denied", PLANTED.inExample) };
  const cwd = folderWith(own);
  const temporary = folderWith();
  const dev = await startDev(cwd, [], { TMPDIR: temporary });
  onTestFinished(() => dev.stop());
  const pod = JSON.stringify({
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name: "app" },
    spec: {
      containers: [{ name: "app", image: "app", env: [{ name: "DB_PASSWORD", value: PLANTED.variable }] }],
    },
  });

  // What kubectl prints is the apiserver's answer to the secret's owner, so it is not searched.
  const sent = [
    secret("kept", PLANTED.olderValue),
    secret("kept", PLANTED.value),
    secret("denied", PLANTED.value),
    secret("thrown", PLANTED.value),
    pod,
  ];
  const { stderr } = await dev.kubectl(["apply", "-f", "-"], sent.join("\n"));
  expect(stderr).toContain(PLANTED.value);
  for (const token of [PLANTED.token, `ldap:dev1:${PLANTED.password}`])
    await dev.kubectl(["--token", token, "get", "--raw", "/api"]);
  await dev.after(() => save(join(cwd, "webhook.ts"), WEBHOOK.replace('"denied"', '"kept"')), "reload");

  const commands = await Promise.all([
    dev.run(
      ["try", "-"],
      [
        secret("new", PLANTED.value),
        secret("kept", PLANTED.olderValue),
        secret("thrown", PLANTED.value),
        pod,
      ].join("\n---\n"),
    ),
    dev.run(["try", "--json", "-"], [secret("new", PLANTED.value), pod].join("\n---\n")),
    dev.run(["why", "-"], secret("new", PLANTED.value)),
    ...[
      "doctor",
      "calls",
      "calls --json",
      "calls --name kept --save fixture.json",
      "replay",
      "replay --json",
    ].map((line) => dev.run(line.split(" "))),
  ]);
  expect(commands.filter(({ exitCode }) => exitCode === 2)).toEqual([]);
  const filesIn = (folder) =>
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name));
  // etcd is the cluster's own store of its Secrets. It is private and goes when the lab does.
  const files = [...filesIn(cwd), ...filesIn(temporary)].filter(
    (path) => !(relative(cwd, path) in own) && !path.includes("/etcd-data/"),
  );
  expect(files).toEqual(
    expect.arrayContaining([join(cwd, ".hooklab/calls.jsonl"), join(cwd, "fixture.json")]),
  );

  const askDashboard = async (method, params) => {
    const url = new URL(dev.ready.dashboard);
    url.pathname = `/api/${method}`;
    const headers = { origin: url.origin, "content-type": "application/json" };
    const text = await (await fetch(url, { method: "POST", headers, body: JSON.stringify(params) })).text();
    expect(text).toMatch(/^\{"result"/);
    return [`the dashboard's ${method}`, text];
  };
  const ids = dev.events.filter(({ event }) => event === "call").map(({ id }) => id);
  const places = [
    ...files.map((path) => [path, readFileSync(path, "latin1")]),
    ...commands.map(({ command, stdout, stderr }) => [command, stdout + stderr]),
    ...(await Promise.all(
      ids.flatMap((id) => [askDashboard("call", { id }), askDashboard("replay", { id })]),
    )),
    await askDashboard("update", { cursor: -1 }),
    ["dev", JSON.stringify(dev.events) + dev.stderr()],
  ];

  const said = places.at(-1)[1];
  for (const trace of [
    "checking [redacted]",
    "cannot bind with [redacted]",
    "unknown: [redacted]",
    "/data/copy",
  ])
    expect(said).toContain(trace);
  const leaks = places.flatMap(([place, text]) => {
    // A patch is base64 around values that are base64 themselves.
    const opened = (outer) =>
      outer.replace(/[\w+/]{16,}=*/g, (run) => Buffer.from(run, "base64").toString("latin1"));
    const all = [text, opened(text), opened(opened(text))].join("\n");
    return Object.values(PLANTED)
      .filter((value) => all.includes(value))
      .map((value) => `${value} in ${place}`);
  });
  expect(leaks).toEqual([]);
});
