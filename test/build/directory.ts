import { once } from "node:events";
import { dirname } from "node:path";
import { execa } from "execa";
import { findProgram } from "../../lab/programs/programs.js";
import { findFreePort } from "../../lab/system/free-port.js";
import { packageFile } from "../../lab/system/package-files.js";

/** Starts the example's own slapd, as its README does. */
export async function startDirectory() {
  const port = await findFreePort();
  const child = execa("node", ["--import", "tsx", "build/token-auth/directory.ts", String(port)], {
    cwd: packageFile(),
    env: { PATH: `${dirname(findProgram("slapd"))}:${process.env.PATH}` },
  });
  await Promise.race([once(child.stdout, "data"), child]);
  return { url: `ldap://127.0.0.1:${port}`, kill: () => child.kill("SIGKILL") };
}
