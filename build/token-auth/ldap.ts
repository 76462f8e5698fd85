import { type Authenticated, authenticated, type Deny, deny } from "hooklab";
import {
  Client,
  EqualityFilter,
  InvalidCredentialsError,
  InvalidDNSyntaxError,
  ResultCodeError,
} from "ldapts";

// For all steps together. Shorter than the hook's own 10 s, so that the error names the directory.
const TIMEOUT_MS = 8000;
const LOOPBACK = /^(localhost|127(\.\d+){3}|::1)$/i;

/** Binds as the user and reads their groups. Throws when the directory cannot say. */
export async function checkLdapLogin(user: string, password: string): Promise<Authenticated | Deny> {
  // To LDAP, a name with no password is an anonymous bind, and that succeeds.
  if (user === "" || password === "") return deny("an LDAP login needs a user and a password");
  const url = process.env.LDAP_URL ?? "ldap://127.0.0.1:3890";
  const base = process.env.LDAP_BASE ?? "dc=academy,dc=local";
  const client = new Client({ url, timeout: TIMEOUT_MS, connectTimeout: TIMEOUT_MS });
  const login = async (): Promise<Authenticated> => {
    await secure(client, new URL(url));
    const dn = `uid=${escapeForDn(user)},ou=people,${base}`;
    await client.bind(dn, password);
    return readUser(client, user, dn, base);
  };
  try {
    return await Promise.race([login(), failAfter(TIMEOUT_MS)]);
  } catch (error) {
    if (error instanceof InvalidCredentialsError)
      return deny("the directory does not know this user and password");
    if (error instanceof InvalidDNSyntaxError)
      return deny(`this user under "ou=people,${base}" is not a valid LDAP name`);
    throw new Error(`cannot ask the directory at ${url}: ${describe(error)}`);
  } finally {
    await client.unbind().catch(() => {});
  }
}

/** A bind sends the password as it is, so it leaves this machine only inside TLS. */
async function secure(client: Client, { protocol, hostname }: URL): Promise<void> {
  const host = hostname.replace(/^\[|\]$/g, "");
  if (protocol === "ldaps:" || LOOPBACK.test(host)) return;
  await client.startTLS({ host }).catch((error) => {
    throw new Error(`StartTLS failed, so no password was sent: ${describe(error)}`);
  });
}

async function readUser(client: Client, user: string, dn: string, base: string): Promise<Authenticated> {
  // LDAP ignores case and spacing in names and Kubernetes does not, so take the directory's spelling.
  const [entry] = (await client.search(dn, { scope: "base", attributes: ["uid", "entryUUID"] }))
    .searchEntries;
  // An entry may list more uids, and one of those may be another person's name.
  const uid = [entry?.uid ?? []].flat().find((value) => fold(String(value)) === fold(user));
  if (!entry || !uid) throw new Error("the user cannot read their own uid");
  const { searchEntries: groups } = await client
    .search(`ou=groups,${base}`, {
      // A filter object is never parsed, so `*` and brackets in the name stay text.
      filter: new EqualityFilter({ attribute: "member", value: entry.dn }),
      attributes: ["cn"],
      // Servers limit the entries in one answer, slapd to 500.
      paged: true,
    })
    .catch((error) => {
      throw new Error(`the search of ou=groups,${base} failed: ${describe(error)}`);
    });
  return authenticated({
    username: `ldap:${uid}`,
    uid: entry.entryUUID?.toString() || undefined,
    // Without the prefix, whoever can name a group `system:masters` would own the cluster.
    groups: groups
      .flatMap((group) => group.cn ?? [])
      .map((name) => `ldap:${name}`)
      .sort(),
  });
}

function failAfter(ms: number): Promise<never> {
  return new Promise((_, reject) => setTimeout(reject, ms, new Error(`no answer in ${ms / 1000} s`)).unref());
}

/** A server often sends a result code with no words, and Node gives none when every address of a name fails. */
function describe(error: unknown): string {
  const { name, message, code } = error as NodeJS.ErrnoException;
  return error instanceof ResultCodeError ? `${name}: ${message.trim()}` : message || String(code);
}

function fold(name: string): string {
  return name.normalize("NFKC").toLowerCase().replace(/\s+/g, " ").trim();
}

/** RFC 4514 lets any byte be written as a backslash and two hex digits. */
function escapeForDn(value: string): string {
  return value.replace(/[^a-z\d]/giu, (character) =>
    Buffer.from(character).toString("hex").replace(/../g, "\\$&"),
  );
}
