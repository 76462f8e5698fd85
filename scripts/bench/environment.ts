/** As the benchmark was started, for installing peers. */
export const INSTALL_ENVIRONMENT: NodeJS.ProcessEnv = { ...process.env };

/** Loading them adds some 30 ms to the start of every Node process, ours and the peers' alike. */
export function dropExtraCertificates(): void {
  delete process.env.NODE_EXTRA_CA_CERTS;
}
