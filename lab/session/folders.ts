import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Manifest } from "../cluster/objects.js";
import { readManifests } from "../manifests/read.js";
import type { WatchTarget } from "../runner/watch.js";
import type { Backend } from "../server/backend.js";

type Source = Pick<Backend, "folders" | "setup">;

const SETUP_FILES = ["setup.yaml", "setup.yml", "setup.json"];

/** The files beside the code whose saves matter, whether or not they exist yet. */
export function watchTargetOf(backends: readonly Source[]): WatchTarget {
  const folders = foldersOf(backends);
  return {
    files: folders.flatMap((folder) => SETUP_FILES.map((name) => resolve(folder, name))),
    folders: folders.map((folder) => resolve(folder, "examples")),
    filter: (file) => /\.(ya?ml|json)$/i.test(file),
  };
}

function foldersOf(backends: readonly Source[]): string[] {
  return [...new Set(backends.flatMap((backend) => backend.folders ?? []))];
}

/** What is applied before the hooks are registered: the backends' own objects, and each `setup.yaml`. */
export async function readSetup(backends: readonly Source[]): Promise<Manifest[]> {
  const files = entriesNamed(foldersOf(backends), /^setup\.(ya?ml|json)$/i);
  return [...backends.flatMap((backend) => backend.setup ?? []), ...(await readManifests(files))];
}

export function exampleFolders(backends: readonly Source[]): string[] {
  return entriesNamed(foldersOf(backends), /^examples$/i);
}

function entriesNamed(folders: string[], name: RegExp): string[] {
  return folders
    .filter((folder) => existsSync(folder))
    .flatMap((folder) =>
      readdirSync(folder)
        .filter((entry) => name.test(entry))
        .map((entry) => join(folder, entry)),
    );
}
