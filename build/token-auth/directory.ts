// Runs a throwaway OpenLDAP server that holds directory.ldif: npx tsx directory.ts [PORT]
import { spawn } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";

const port = process.argv[2] ?? "3890";
const url = `ldap://127.0.0.1:${port}`;
const HOMEBREW = ["/opt/homebrew", "/usr/local"];

const slapd = find("slapd", [
  ...(process.env.PATH ?? "").split(delimiter),
  "/usr/sbin",
  ...HOMEBREW.map((prefix) => `${prefix}/opt/openldap/libexec`),
]);
const schemas = ["core", "cosine"].map((name) =>
  find(`schema/${name}.schema`, [
    "/etc/ldap",
    ...HOMEBREW.map((prefix) => `${prefix}/etc/openldap`),
    "/etc/openldap",
  ]),
);

const folder = mkdtempSync(join(tmpdir(), "token-auth-"));
mkdirSync(join(folder, "data"));
copyFileSync(new URL("directory.ldif", import.meta.url), join(folder, "seed.ldif"));
writeFileSync(
  join(folder, "slapd.conf"),
  `${schemas.map((path) => `include "${path}"`).join("\n")}
# As on many real servers, a name with an empty password binds anonymously.
allow bind_anon_dn
database ldif
directory data
suffix "dc=academy,dc=local"
access to attrs=userPassword by anonymous auth by * none
access to * by * read
`,
);

// The shell outlives this process just long enough to clean up: its input ends however we end.
const SCRIPT = `
trap 'rm -rf "$PWD"' EXIT
"$0" -T add -f slapd.conf -l seed.ldif || exit
exec 3<&0
"$0" -f slapd.conf -h "$1" -d none &
server=$!
(read -r _ <&3; kill $server) >/dev/null 2>&1 &
wait $server`;
const shell = spawn("sh", ["-c", SCRIPT, slapd, url], { cwd: folder, detached: true });
const complaints: string[] = [];
createInterface(shell.stderr).on("line", (line) => {
  if (line.includes("slapd starting")) announceWhenListening();
  else complaints.push(line);
});
shell.on("close", () => fail(`slapd at ${url} has stopped:\n${complaints.slice(-10).join("\n")}`));

/** slapd says that it is starting a moment before it accepts connections. */
function announceWhenListening(): void {
  const socket = connect(Number(port), "127.0.0.1", () => {
    socket.destroy();
    console.log(`The directory is at ${url}. Ctrl-C ends it.`);
  }).on("error", () => setTimeout(announceWhenListening, 10));
}

function find(name: string, folders: string[]): string {
  const path = folders.map((folder) => join(folder, name)).find((candidate) => existsSync(candidate));
  return (
    path ?? fail(`Cannot find ${name}. Install OpenLDAP: apt-get install slapd, or brew install openldap.`)
  );
}

function fail(message: string): never {
  console.error(message);
  process.exit(2);
}
