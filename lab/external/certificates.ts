import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { createAuthority } from "../../pki/authority.js";
import { ensureServingCertificate } from "../../pki/serving.js";
import { LabError } from "../system/errors.js";

/**
 * Makes sure that `folder` holds `tls.crt` and `tls.key`, and returns the variables that name them.
 * Files that are there stay as they are: only the lab connects to the program, and it takes any certificate.
 */
export async function provideCertificate(
  folder: string,
): Promise<{ TLS_CERT_FILE: string; TLS_KEY_FILE: string }> {
  const [cert, key] = [join(resolve(folder), "tls.crt"), join(resolve(folder), "tls.key")];
  if (existsSync(cert) !== existsSync(key)) {
    throw new LabError(
      `${existsSync(cert) ? key : cert} is missing, and its partner is there.`,
      "Add the missing file, or give --cert-dir a folder that has neither.",
    );
  }
  if (!existsSync(cert))
    await ensureServingCertificate(folder, await createAuthority(), ["localhost", "127.0.0.1", "::1"]);
  return { TLS_CERT_FILE: cert, TLS_KEY_FILE: key };
}
