import { answerJson } from "../../lab/authoring/answer.js";
import { describeCall } from "../../lab/calls/describe.js";
import { formatLogLine } from "../../lab/calls/log-line.js";

export const pod = (name: string, fields = {}) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name, namespace: "shop" },
  ...fields,
});

let lastId = 0;

/** The event that a lab would record for this review. */
export async function recorded(hook, review, overrides = {}) {
  const reply = await answerJson(hook, JSON.stringify(review));
  const description = describeCall({ hook, review }, { status: 200, ...reply });
  return {
    event: "call",
    id: ++lastId,
    time: new Date().toISOString(),
    ms: 1.5,
    ...description,
    ...overrides,
  };
}

export const logOf = (calls) => calls.map(formatLogLine).join("");

export const jsonLines = (text: string) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
