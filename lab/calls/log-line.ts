import { fieldsOf, type JsonObject } from "../authoring/json.js";
import type { CallEvent } from "../session/events.js";
import { parseJson } from "./redact.js";

/** Every line names its format, so that any part of a log is a log too. */
export const LOG_FORMAT = 1;

// The request is most of a line, and neither a listing nor a replay needs to look inside it. So it comes
// last and its length first, which lets a reader cut it off unparsed. Any other layout is parsed whole.
const LINE_START = /^\{"requestLength":(\d+),/;
const BEFORE_REQUEST = ',"request":';
const REQUEST_TEXT = Symbol("request text");

type Stored = { [REQUEST_TEXT]?: string };

const PARSED_ON_DEMAND: PropertyDescriptor = {
  enumerable: true,
  configurable: true,
  get(this: Stored): unknown {
    const value = parseJson(this[REQUEST_TEXT] ?? "");
    Object.defineProperty(this, "request", { value });
    return value;
  },
};

export function formatLogLine({ request, ...rest }: CallEvent): string {
  const text = JSON.stringify(request);
  const head = JSON.stringify({ format: LOG_FORMAT, ...rest }).slice(1, -1);
  return `{"requestLength":${text.length},${head}${BEFORE_REQUEST}${text}}\n`;
}

/** The fields of a line, and none if it is not a JSON object. */
export function parseLogLine(line: string): JsonObject {
  const [start, length] = LINE_START.exec(line) ?? [];
  const headEnd = line.length - 1 - Number(length) - BEFORE_REQUEST.length;
  if (!start || !line.endsWith("}") || !line.startsWith(BEFORE_REQUEST, headEnd)) {
    const { requestLength: _stale, ...fields } = fieldsOf(parseJson(line));
    return fields;
  }
  const fields = fieldsOf(parseJson(`{${line.slice(start.length, headEnd)}}`));
  Object.defineProperty(fields, REQUEST_TEXT, { value: line.slice(headEnd + BEFORE_REQUEST.length, -1) });
  return Object.defineProperty(fields, "request", PARSED_ON_DEMAND);
}

/** The request as JSON, if the call comes from a line that is as it was written. */
export function storedRequestOf(call: object): string | undefined {
  return (call as Stored)[REQUEST_TEXT];
}

/** Whether this is a log line or an event, or the beginning of one. */
export function startsLikeRecord(line: string): boolean {
  return ['{"requestLength"', '{"format"', '{"event"'].some((start) =>
    start.startsWith(line.slice(0, start.length)),
  );
}
