import { Client, EqualityFilter, InvalidCredentialsError } from "ldapts";

const BASE = "dc=academy,dc=local";

/** Whether the directory accepts a bind with this name and password. */
export async function canBind(user: string, password: string): Promise<boolean> {
  try {
    await connected((client) => client.bind(dnOf(user), password));
    return true;
  } catch (error) {
    if (error instanceof InvalidCredentialsError) return false;
    throw error;
  }
}

/** The names of the user's groups, as the directory spells them. */
export async function groupsOf(user: string): Promise<string[]> {
  const filter = new EqualityFilter({ attribute: "member", value: dnOf(user) });
  const { searchEntries } = await connected((client) => client.search(`ou=groups,${BASE}`, { filter }));
  return searchEntries.map(({ cn }) => String(cn));
}

/** Written as hex, no character of a name can mean anything in the DN. */
function dnOf(user: string): string {
  return `uid=${Buffer.from(user).toString("hex").replace(/../g, "\\$&")},ou=people,${BASE}`;
}

async function connected<Result>(ask: (client: Client) => Promise<Result>): Promise<Result> {
  // The course starts the directory and sets LDAP_URL.
  const client = new Client({ url: String(process.env.LDAP_URL) });
  return ask(client).finally(() => client.unbind());
}
