import { randomUUID } from "node:crypto";
import { existsSync, linkSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

// Anything else holds a key.
const PUBLIC_FILE = /\.(crt|b64)$/;

export function readIfPresent(file: string): string | undefined {
  return existsSync(file) ? readFileSync(file, "utf8") : undefined;
}

/** Readers see the old content or the new, never a part. */
export function replaceFile(file: string, content: string): void {
  if (readIfPresent(file) !== content) publish(file, content, renameSync);
}

/** Returns the file's content, making it first if there is none. Of several processes at once, one wins. */
export function readOrCreate(file: string, create: () => string): string {
  try {
    if (!existsSync(file)) publish(file, create(), linkSync);
  } catch (error) {
    if (!existsSync(file)) throw error;
  }
  return readFileSync(file, "utf8");
}

function publish(file: string, content: string, place: (draft: string, file: string) => void): void {
  const draft = `${file}.${randomUUID()}.tmp`;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(draft, content, { mode: PUBLIC_FILE.test(file) ? 0o644 : 0o600, flush: true });
    place(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}
