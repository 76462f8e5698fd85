import { accessSync, constants, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";

export function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

export function pathFolders(): string[] {
  return (process.env.PATH ?? "").split(delimiter);
}

/** The absolute path of `name` in the first of these folders that has it. */
export function findExecutable(name: string, folders: (string | undefined)[]): string | undefined {
  return folders.flatMap((folder) => (folder ? resolve(folder, name) : [])).find(isExecutable);
}
