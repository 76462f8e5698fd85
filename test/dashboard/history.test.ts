import { randomBytes } from "node:crypto";
import { expect, it } from "vitest";
import { CallStore } from "../../lab/dashboard/call-store.js";
import { History } from "../../lab/dashboard/history.js";
import { EventStream } from "../../lab/session/events.js";

function historyOf(limits?) {
  const events = new EventStream();
  const history = new History(events, new CallStore(limits));
  let id = 0;
  const call = (size = 0) =>
    events.emit({ event: "call", id: ++id, request: randomBytes(size).toString("hex") });
  return { events, history, call };
}

it("gives a reader only what is new to it", () => {
  const { history, call, events } = historyOf();
  call();
  events.emit({ event: "notice", message: "early" });
  const { cursor } = history.since(-1);
  call();
  expect(history.since(cursor)).toMatchObject({ calls: [{ id: 2 }], events: [] });
  expect(history.since(-1)).toMatchObject({ calls: [{ id: 1 }, { id: 2 }], events: [{ message: "early" }] });
});

it("forgets the oldest calls by count and by size, however far behind a reader is", () => {
  const { history, call } = historyOf({ calls: 5, bytes: 700_000 });
  for (let count = 0; count < 100; count++) call(10_000);
  expect(history.since(0).calls.map(({ id }) => id)).toEqual([96, 97, 98, 99, 100]);
  for (let count = 0; count < 3; count++) call(300_000);
  call(1);
  expect(history.since(0)).toMatchObject({ oldestCall: 102, calls: [{ id: 102 }, { id: 103 }, { id: 104 }] });
  expect(history.calls.find(101)).toBeUndefined();
  expect(history.calls.find(103).request).toHaveLength(600_000);
  expect(history.calls.find(104).request).toHaveLength(2);
});

it("keeps the newest compile error of each backend", () => {
  const { history, events } = historyOf();
  for (const [message, backend] of [["first", 0], ...Array(9).fill(["other", 1])])
    events.emit({ event: "error", during: "load", message, backend });
  expect(history.since(0).events).toMatchObject([{ message: "first" }, { message: "other" }]);
});

it("keeps a compile error through any amount of output and other errors", () => {
  const { history, events } = historyOf();
  events.emit({ event: "error", during: "load", message: "Unexpected token" });
  for (let count = 0; count < 1000; count++) {
    events.emit({ event: "error", during: "call", message: "crashed" });
    events.emit({ event: "output", stream: "stdout", text: "x".repeat(5000) });
  }
  const kept = history.since(0).events;
  expect(kept).toContainEqual(expect.objectContaining({ event: "blocked", message: "Unexpected token" }));
  expect(JSON.stringify(kept).length).toBeLessThan(500_000);
});
