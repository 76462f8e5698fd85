import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import type { Credentials } from "../../pki/credentials.js";
import { saveServingCertificate } from "../../pki/serving.js";
import { fieldsOf, type JsonObject } from "../authoring/json.js";
import { parseJson } from "../calls/redact.js";
import { deferred } from "../system/deferred.js";
import { LabError } from "../system/errors.js";
import { spawnOwned } from "../system/owned-process.js";
import { createScratchDirectory } from "../system/scratch-directory.js";
import type { Teardown } from "../system/teardown.js";
import { BUNDLE_FILE, BUNDLE_FOLDER, LONGEST_CALL_SECONDS } from "./conventions.js";
import { type ExportFiles, writeFiles } from "./export-folder.js";

export interface BundleProcess {
  port: number;
  /** Where it reads, and follows, `tls.crt` and `tls.key`. */
  certificateFolder: string;
  /** Its log so far. */
  entries: JsonObject[];
  /** Sends SIGTERM, and says how it ended. The log is then complete. */
  drain(): Promise<string>;
}

/** Runs an exported bundle with plain `node`, from a folder that has no project or packages around it. */
export async function startBundle(
  files: ExportFiles,
  certificate: Credentials,
  serverArguments: string[],
  teardown: Teardown,
): Promise<BundleProcess> {
  const scratch = createScratchDirectory();
  teardown.add(scratch.remove);
  writeFiles(scratch.path, files);
  saveServingCertificate(scratch.path, certificate);
  const flags = [
    `--cert=${join(scratch.path, "tls.crt")}`,
    `--key=${join(scratch.path, "tls.key")}`,
    "--port=0",
    "--drain-delay=0s",
  ];
  const server = spawnOwned(
    process.execPath,
    ["--enable-source-maps", BUNDLE_FILE, ...flags, ...serverArguments],
    {
      cwd: join(scratch.path, BUNDLE_FOLDER),
      env: { ...process.env, NODE_ENV: "production", NODE_OPTIONS: "", NODE_PATH: "" },
      stdio: ["ignore", "pipe", "pipe"],
    },
  );
  teardown.add(() => server.stop());

  const entries: JsonObject[] = [];
  const listening = deferred<string | undefined>();
  const complaint = text(server.child.stderr as Readable);
  const lines = createInterface({ input: server.child.stdout as Readable }).on("line", (line) => {
    const entry = fieldsOf(parseJson(line));
    entries.push(entry);
    if (entry.event === "ready") listening.resolve(String(entry.url));
  });
  const finished = once(lines, "close").then(() => server.ended);
  const tooSlow = setTimeout(() => server.stop(), LONGEST_CALL_SECONDS * 1000);
  const url = await Promise.race([listening.promise, finished.then(() => undefined)]);
  clearTimeout(tooSlow);
  if (!url) {
    // Node prints the offending source line, the error and then its stack.
    const output = await complaint;
    throw new LabError(
      `It ${await finished} before it listened: ${/^\w*error\b.*/im.exec(output)?.[0] ?? output.trim()}`,
      "Add each file that the webhook reads with --include, and import packages by a literal name.",
    );
  }
  return {
    port: Number(new URL(url).port),
    certificateFolder: scratch.path,
    entries,
    drain: () => server.stop("SIGTERM").then(() => finished),
  };
}
