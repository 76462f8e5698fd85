import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { describeError, errorCode, LabError } from "../system/errors.js";
import { startProgress } from "./progress.js";

const MIB: number = 2 ** 20;
const OTHER_WAYS =
  "Run again. Offline or behind a proxy, fetch the program yourself and put it on PATH, or use a mirror (docs/programs.md).";

export interface Download {
  title: string;
  url: string;
  algorithm: "sha256" | "sha512";
  /** In hex. */
  checksum: string;
}

export function fetchText(url: string): Promise<string> {
  return fetchWith(url, (response) => response.text());
}

/** Saves a download as `file`, and throws unless its checksum is the published one. */
export async function download({ title, url, algorithm, checksum }: Download, file: string): Promise<void> {
  const hash = createHash(algorithm);
  await fetchWith(url, async ({ headers, body }) => {
    const progress = startProgress(
      `Downloading ${title}`,
      Number(headers.get("content-length")) / MIB,
      "MiB",
    );
    async function* measure(): AsyncGenerator<Uint8Array> {
      for await (const chunk of body ?? []) {
        hash.update(chunk);
        progress.advance(chunk.length / MIB);
        yield chunk;
      }
    }
    await pipeline(measure, createWriteStream(file)).finally(progress.stop);
  });
  const actual = hash.digest("hex");
  if (actual === checksum.toLowerCase()) return;
  throw new LabError(
    `${url} does not have its published ${algorithm} checksum, so it was not installed.\nexpected ${checksum}\nreceived ${actual}`,
    "Run again. If it happens again, something between you and the server changes the file.",
  );
}

async function fetchWith<T>(url: string, read: (response: Response) => Promise<T>): Promise<T> {
  try {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`the server answered HTTP ${response.status}`);
    return await read(response);
  } catch (error) {
    // fetch itself says only "fetch failed" or "terminated".
    const cause = (error as Error).cause ?? error;
    const { message, fix = OTHER_WAYS } = describeError(cause);
    // When every address of a name fails, there is only a code.
    throw new LabError(`Could not download ${url}: ${message || errorCode(cause)}`, fix, { cause: error });
  }
}
