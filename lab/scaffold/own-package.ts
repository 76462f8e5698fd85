import { existsSync, readFileSync } from "node:fs";
import { create } from "tar";
import { packageFile } from "../system/package-files.js";

interface Manifest {
  version: string;
  files: string[];
  devDependencies: Record<string, string>;
}

export const ownManifest: Manifest = JSON.parse(readFileSync(packageFile("package.json"), "utf8"));

/** This installation as an npm tarball. `npm pack` would run the build, whose tools a user lacks. */
export async function packSelf(): Promise<Buffer> {
  const entries = ["package.json", "README.md", ...ownManifest.files].filter((name) =>
    existsSync(packageFile(name)),
  );
  const archive = create(
    {
      cwd: packageFile(),
      prefix: "package",
      gzip: true,
      portable: true,
      sync: true,
      // npm ignores links, and pnpm installs every file as a hard link.
      linkCache: new (class extends Map {
        override set = (): this => this;
      })(),
      // A lab that ran inside an example has left its keys there.
      filter: (path) => !/(^|\/)(\.hooklab|node_modules)$/.test(path),
    },
    entries,
  );
  return archive.concat();
}
