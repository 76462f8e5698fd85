import { once } from "node:events";
import { delimiter, dirname } from "node:path";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { requirePrograms } from "../../programs/programs.js";
import { LabError } from "../../system/errors.js";
import { findFreePort } from "../../system/free-port.js";
import { spawnOwned } from "../../system/owned-process.js";
import { packageFile } from "../../system/package-files.js";
import type { Place } from "../exercise.js";

/** Runs the token-auth example's OpenLDAP server, and names it in `LDAP_URL` for code that starts later. */
export async function startDirectory({ teardown }: Place): Promise<void> {
  const [{ slapd }, port] = await Promise.all([requirePrograms("slapd"), findFreePort()]);
  const server = spawnOwned(
    process.execPath,
    ["--import", "tsx", "build/token-auth/directory.ts", String(port)],
    {
      cwd: packageFile(),
      env: { ...process.env, PATH: [dirname(slapd), process.env.PATH].join(delimiter) },
      stdio: ["ignore", "pipe", "pipe"],
    },
  );
  teardown.add(() => server.stop());
  const complaint = text(server.child.stderr as Readable);
  const ending = await Promise.race([once(server.child.stdout as Readable, "data"), server.ended]);
  if (typeof ending === "string")
    throw new LabError(`The LDAP directory ${ending}: ${(await complaint).trim()}`);
  process.env.LDAP_URL = `ldap://127.0.0.1:${port}`;
}
