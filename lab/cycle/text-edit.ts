// For Rego and other languages, the edit changes a string literal that the apiserver was seen to repeat.
import { readFileSync } from "node:fs";
import type { ClusterClient } from "../cluster/client.js";
import type { Edit } from "./edit.js";
import { type Probe, send } from "./probes.js";

const STRING_LITERAL = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`\n]*`/g;
// Plain words, up to an escape or a placeholder such as %q, {name} or ${name}.
const PHRASE = /(?<![%\\\w])\w[\w ,.:;/=-]{2,}\w/g;
const COMMENT_LINE = /^\s*(#|\/\/|\*)/;

/** The likeliest places first: those with the longest phrase. */
export async function findTextEdits(
  cluster: ClusterClient,
  probes: Probe[],
  files: string[],
): Promise<Edit[]> {
  const said = (await Promise.all(probes.map((probe) => wordsOfDecision(cluster, probe)))).flat().join("\n");
  const found: { edit: Edit; length: number }[] = [];
  for (const file of files) {
    const source = readFileSync(file, "utf8");
    for (const literal of source.matchAll(STRING_LITERAL)) {
      for (const { 0: phrase, index } of literal[0].matchAll(PHRASE)) {
        const end = literal.index + index + phrase.length;
        if (!said.includes(phrase) || COMMENT_LINE.test(source.slice(source.lastIndexOf("\n", end) + 1, end)))
          continue;
        found.push({
          edit: { file, before: source.slice(0, end), after: source.slice(end) },
          length: phrase.length,
        });
      }
    }
  }
  return found.sort((a, b) => b.length - a.length).map(({ edit }) => edit);
}

/** A denial's message, warnings, and the values that a patch added. */
async function wordsOfDecision(cluster: ClusterClient, probe: Probe): Promise<string[]> {
  const response = await send(cluster, probe).catch(() => undefined);
  if (!response) return [];
  if (!response.ok) return [response.message.replace(/^.*? denied the request: /, ""), ...response.warnings];
  const sent = new Set(stringsIn(probe()));
  return [...response.warnings, ...stringsIn(response.body).filter((text) => !sent.has(text))];
}

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, member]) => (key === "managedFields" ? [] : stringsIn(member)));
}
