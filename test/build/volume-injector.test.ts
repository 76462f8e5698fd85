import { expect, onTestFinished, test, vi } from "vitest";
import hooks from "../../build/volume-injector/webhook.js";
import { admissionReview, callHook } from "../../lab/testing/index.js";

const VOLUME = { name: "v", emptyDir: {} };
const MOUNT = { name: "v", mountPath: "/v" };

function inject(volumes, mounts = [], spec = {}) {
  const text = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  const annotations = {
    "volumes.academy.local/volumes": text(volumes),
    "volumes.academy.local/mounts": text(mounts),
  };
  const object = { metadata: { annotations }, spec: { containers: [{ name: "app" }], ...spec } };
  return callHook(hooks[0], admissionReview({ object }));
}

test.each([
  ["[{", [], {}, "annotation volumes.academy.local/volumes is not JSON"],
  [[], "null", {}, "annotation volumes.academy.local/mounts must hold a JSON array"],
  [[VOLUME, null], [], {}, "item 2 needs a name"],
  [[{ name: "v", hostpath: {} }], [], {}, "item 1 needs exactly one source"],
  [[{ ...VOLUME, hostPath: { path: "/" } }], [], {}, "item 1 needs exactly one source"],
  [[VOLUME], [{ name: "v", mountPath: "v" }], {}, "item 1 needs an absolute mountPath"],
  [[], [MOUNT], {}, 'names the volume "v", which the Pod does not have'],
  [[VOLUME], [], { volumes: [{ name: "v", secret: { secretName: "s" } }] }, 'a different volume named "v"'],
  [
    [VOLUME],
    [MOUNT],
    { containers: [{ name: "app", volumeMounts: [{ ...MOUNT, name: "w" }] }] },
    'container "app" already has a different mount at /v',
  ],
  [[{ name: "v", hostPath: { path: "/" } }], [], {}, "only with ALLOW_HOST_PATH=true"],
])("%j with %j and %j is denied", async (volumes, mounts, spec, message) => {
  expect(await inject(volumes, mounts, spec)).toMatchObject({
    decision: "denied",
    message: expect.stringContaining(message),
    failure: undefined,
  });
});

test("hostPath is injected once it is configured", async () => {
  vi.stubEnv("ALLOW_HOST_PATH", "true");
  onTestFinished(() => void vi.unstubAllEnvs());
  expect((await inject([{ name: "v", hostPath: { path: "/" } }])).decision).toBe("patched");
});

test("init containers get the mounts, and a second run changes nothing", async () => {
  const { object } = await inject([VOLUME], [MOUNT], { initContainers: [{ name: "prepare" }] });
  expect(object.spec.initContainers[0].volumeMounts).toEqual([MOUNT]);
  expect(await callHook(hooks[0], admissionReview({ object }))).toMatchObject({
    decision: "allowed",
    patch: [],
  });
});

test("a Pod that asks for nothing is not marked", async () => {
  expect((await inject([])).decision).toBe("allowed");
});
