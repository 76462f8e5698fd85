import { execaSync } from "execa";

/**
 * For `describe.skipIf(lacks("go", "…"))`. Says how to get a program that is not on PATH.
 * In CI nothing may skip, so it throws instead.
 */
export function lacks(program: string, howToGet: string) {
  const env = { PATH: `${process.env.PATH}:/usr/sbin` };
  return skipsUnless(
    execaSync("sh", ["-c", 'command -v "$0"', program], { reject: false, env }).exitCode === 0,
    `${program} is not installed. ${howToGet}`,
  );
}

/** The `openssl` of macOS is LibreSSL, which lacks Ed25519 keys and some options. */
export function lacksOpenSsl() {
  const { stdout = "" } = execaSync("openssl", ["version"], { reject: false });
  return skipsUnless(stdout.startsWith("OpenSSL"), "openssl is missing or is LibreSSL. Put OpenSSL on PATH.");
}

/** As `lacks`, for any other requirement. */
export function skipsUnless(available: boolean, reason: string) {
  if (available) return false;
  if (process.env.CI) throw new Error(reason);
  console.warn(`Skipping: ${reason}`);
  return true;
}
