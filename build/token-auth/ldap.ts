import { type Authenticated, authenticated, type Deny, deny } from "hooklab";
import { Client, EqualityFilter, InvalidCredentialsError, InvalidDNSyntaxError } from "ldapts";

const TIMEOUT_MS = 5000;

/** Binds as the user and reads their groups. Throws when the directory cannot say. */
export async function checkLdapLogin(user: string, password: string): Promise<Authenticated | Deny> {
  // To LDAP, a name with no password is an anonymous bind, and that succeeds.
  if (user === "" || password === "") return deny("an LDAP login needs a user and a password");
  const url = process.env.LDAP_URL ?? "ldap://127.0.0.1:3890";
  const base = process.env.LDAP_BASE ?? "dc=academy,dc=local";
  const client = new Client({ url, timeout: TIMEOUT_MS, connectTimeout: TIMEOUT_MS });
  try {
    const dn = `uid=${escapeForDn(user)},ou=people,${base}`;
    await client.bind(dn, password);
    // LDAP ignores case and spacing in names and Kubernetes does not, so take the directory's spelling.
    const [entry] = (await client.search(dn, { scope: "base", attributes: ["uid", "entryUUID"] }))
      .searchEntries;
    // An entry may list more uids, and one of those may be another person's name.
    const uid = [entry?.uid ?? []].flat().find((value) => fold(String(value)) === fold(user));
    if (!entry || !uid) throw new Error("the user cannot read their own uid");
    const { searchEntries: groups } = await client.search(`ou=groups,${base}`, {
      // A filter object is never parsed, so `*` and brackets in the name stay text.
      filter: new EqualityFilter({ attribute: "member", value: entry.dn }),
      attributes: ["cn"],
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
  } catch (error) {
    if (error instanceof InvalidCredentialsError || error instanceof InvalidDNSyntaxError) {
      return deny("the directory does not know this user and password");
    }
    throw new Error(`cannot ask the directory at ${url}: ${(error as Error).message}`);
  } finally {
    await client.unbind().catch(() => {});
  }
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
