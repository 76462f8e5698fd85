import fc from "fast-check";
import jsonPatch from "fast-json-patch";
import { describe, expect, test } from "vitest";
import { answerJson } from "../../lab/authoring/answer.js";
import { mutating } from "../../lab/authoring/index.js";
import { admissionReview, callHook } from "../../lab/testing/index.js";

const hookThat = (edit) =>
  mutating({
    name: "edit.academy.local",
    resources: ["pods"],
    handle: (request) => void edit(request.object, request),
  });
const mutate = (object, edit) => callHook(hookThat(edit), admissionReview({ object }));
const patchFor = async (object, edit) => (await mutate(object, edit)).patch;

/** The patch as text, for an object given as text, so that no number passes through a double here. */
async function patchTextFor(objectText, edit) {
  const review = JSON.stringify(admissionReview({ object: { metadata: {} } })).replace(
    '{"metadata":{}}',
    objectText,
  );
  const { review: reply } = await answerJson(hookThat(edit), review);
  return Buffer.from(reply.response.patch, "base64").toString();
}

describe("any edit", () => {
  const key = fc.constantFrom("a", "b", "name", "a/b", "~", "~1", "", "0", "-", "toJSON", "é");
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(null, true, false, 0, 1, 2.5, "", "x", "y"),
      fc.array(tie("value"), { maxLength: 6 }),
      fc.dictionary(key, tie("value"), { maxKeys: 4, noNullPrototype: true }),
    ),
  }));
  const step = fc.record({ place: fc.nat(), how: fc.nat(7), at: fc.nat(), key, value });

  const containersIn = (node) =>
    typeof node === "object" && node !== null ? [node, ...Object.values(node).flatMap(containersIn)] : [];

  function apply(root, { place, how, at, key, value }) {
    const containers = containersIn(root);
    const node = containers[place % containers.length];
    const fresh = structuredClone(value);
    if (!Array.isArray(node)) {
      if (how < 4) node[key] = fresh;
      else if (how < 6) delete node[key];
      else node[key] = how === 6 ? undefined : structuredClone(node[key]);
      return;
    }
    const index = at % (node.length + 1);
    if (how < 2) node.splice(index, 0, fresh);
    else if (how === 2) node.splice(index, 1);
    else if (how === 3) node.reverse();
    else if (how === 4) node.push(...node.splice(index, 1));
    else if (how === 5) node.splice(index, 0, ...node.slice(0, 1));
    else if (how === 6) node.splice(0, node.length, ...structuredClone(node));
    else node[index] = fresh;
  }

  test("gives a patch that turns the original into the edited object", async () => {
    const property = fc.asyncProperty(value, fc.array(value), fc.array(step), async (spec, list, steps) => {
      const original = { metadata: {}, spec, list };
      let edited: string;
      const { patch, failure } = await mutate(original, (object) => {
        for (const each of steps) apply(object, each);
        edited = JSON.stringify(object);
      });
      expect(failure).toBeUndefined();
      expect(jsonPatch.applyPatch(structuredClone(original), patch, true).newDocument).toEqual(
        JSON.parse(edited),
      );
    });
    await fc.assert(property, { seed: 4, numRuns: 1500 });
  });

  test("that inserts into an array gives that one operation", async () => {
    const property = fc.asyncProperty(fc.array(value), fc.nat(), async (list, at) => {
      const index = at % (list.length + 1);
      const patch = await patchFor({ list }, (object) => object.list.splice(index, 0, { inserted: true }));
      expect(patch).toEqual([{ op: "add", path: `/list/${index}`, value: { inserted: true } }]);
    });
    await fc.assert(property, { seed: 4, numRuns: 300 });
  });
});

test("no edit gives neither a patch nor a patchType", async () => {
  const { reply } = await mutate({ spec: { list: [{ a: 1 }] } }, (object) => {
    object.spec = structuredClone(object.spec);
  });
  expect(reply.response).toEqual({ uid: expect.any(String), allowed: true });
});

test("a patch is standard base64 and has the type JSONPatch", async () => {
  const { reply } = await mutate({}, (object) => Object.assign(object, { a: "??????>>>>>>" }));
  expect(reply.response.patchType).toBe("JSONPatch");
  expect(reply.response.patch).toMatch(/\/.*\+/);
  expect(atob(reply.response.patch)).toBe('[{"op":"add","path":"/a","value":"??????>>>>>>"}]');
});

test("a missing parent is added whole, and keys are escaped", async () => {
  const patch = await patchFor({ metadata: { labels: {} } }, ({ metadata }) => {
    metadata.annotations = { "example.com/a": "1" };
    metadata.labels["example.com/~b"] = "2";
  });
  expect(patch).toEqual([
    { op: "add", path: "/metadata/labels/example.com~1~0b", value: "2" },
    { op: "add", path: "/metadata/annotations", value: { "example.com/a": "1" } },
  ]);
});

test("fields that no type knows, such as a sidecar's restartPolicy, stay out of the patch", async () => {
  const pod = { spec: { initContainers: [{ name: "proxy", restartPolicy: "Always", future: { x: 1 } }] } };
  const patch = await patchFor(pod, ({ spec }) => {
    spec.initContainers = [{ name: "first" }, ...spec.initContainers.map((old) => ({ ...old, image: "b" }))];
  });
  expect(patch).toEqual([
    { op: "add", path: "/spec/initContainers/0", value: { name: "first" } },
    { op: "add", path: "/spec/initContainers/1/image", value: "b" },
  ]);
});

test("__proto__ is a key like any other", async () => {
  const object = JSON.parse('{"data":{"__proto__":{"a":1},"constructor":{"prototype":1}}}');
  expect(await patchFor(object, () => {})).toEqual([]);
  const result = await mutate(object, ({ data }) => {
    Object.getOwnPropertyDescriptor(data, "__proto__").value.a = 2;
    data.constructor.prototype = 2;
  });
  expect(result.patch.map(({ path }) => path)).toEqual(["/data/__proto__/a", "/data/constructor/prototype"]);
  expect(JSON.stringify(result.object.data)).toBe('{"__proto__":{"a":2},"constructor":{"prototype":2}}');
  expect({}.a).toBeUndefined();
});

test("a large integer is not sent when its neighbours change or its item moves", async () => {
  const text = await patchTextFor(
    '{"items":[{"n":9007199254740993},{"n":9007199254740995}]}',
    ({ items }) => {
      items.reverse().unshift({ n: 1 });
      items[1].seen = true;
    },
  );
  expect(JSON.parse(text)).toEqual([
    { op: "add", path: "/items/0", value: { n: 1 } },
    { op: "move", from: "/items/2", path: "/items/1" },
    { op: "add", path: "/items/1/seen", value: true },
  ]);
});

test("a large integer keeps its digits when it is copied, and a bigint can be written", async () => {
  const text = await patchTextFor('{"a":9223372036854775807}', (object) => {
    Object.assign(object, { b: object.a, c: 9007199254740993n });
  });
  expect(text).toBe(
    '[{"op":"add","path":"/b","value":9223372036854775807},{"op":"add","path":"/c","value":9007199254740993}]',
  );
});

test("dates become text, and the object may be replaced through the request", async () => {
  const patch = await patchFor({ at: { old: 1 } }, (object, request) => {
    request.object = { ...object, at: new Date(0) };
  });
  expect(patch).toEqual([{ op: "replace", path: "/at", value: "1970-01-01T00:00:00.000Z" }]);
});

test("a long array that is reordered throughout is sent whole", async () => {
  const list = Array.from({ length: 50_000 }, (_, index) => index);
  const patch = await patchFor({ list }, (object) => object.list.reverse());
  expect(patch).toEqual([{ op: "replace", path: "/list", value: list.toReversed() }]);
});

test("an object that cannot be JSON fails the call", async () => {
  const result = await mutate({}, (object) => Object.assign(object, { self: object }));
  expect(result).toMatchObject({ decision: "denied", message: expect.stringContaining("circular") });
});
