import { createHash } from "node:crypto";
import { type Authenticated, authenticated, type Deny, deny } from "hooklab";

// Shorter than the hook's own 10 s, so that the error names GitHub.
const TIMEOUT_MS = 8000;

/** By digest of the token, the time until which GitHub has asked not to see it. */
const limitedUntil = new Map<string, number>();

/** Asks GitHub whose token this is. Throws when GitHub cannot say, which is not the token's fault. */
export async function checkGitHubToken(token: string): Promise<Authenticated | Deny> {
  if (!/^[\w.-]+$/.test(token)) return deny("that is not the form of a GitHub token");
  const digest = createHash("sha256").update(token).digest("hex");
  for (const [known, until] of limitedUntil) if (until <= Date.now()) limitedUntil.delete(known);
  if (limitedUntil.has(digest)) throw rateLimited(digest);

  const response = await getUser(token);
  const body = (await response.json().catch(() => ({}))) as { login?: string; id?: number; message?: string };
  const { status, headers } = response;
  if (status === 200 && body.login && body.id) {
    // The prefix keeps a login apart from every other kind of user.
    return authenticated({ username: `github:${body.login}`, uid: `github:${body.id}` });
  }
  // fetch drops the token on the way to another origin, and GitHub then answers 401 for a good one too.
  if (status === 401 && response.redirected) throw new Error(`GITHUB_API_URL redirects to ${response.url}`);
  if (status === 401) return deny("GitHub does not know this token");
  const wait = status === 403 || status === 429 ? secondsToWait(headers, body.message) : undefined;
  if (wait !== undefined) {
    limitedUntil.set(digest, Date.now() + wait * 1000);
    throw rateLimited(digest);
  }
  if (status === 403 && body.message?.startsWith("Resource not accessible")) {
    return deny("this GitHub token does not stand for a user");
  }
  throw new Error(`GitHub answered ${status}: ${body.message ?? "no user in the reply"}`);
}

async function getUser(token: string): Promise<Response> {
  const base = (process.env.GITHUB_API_URL ?? "https://api.github.com").replace(/\/$/, "");
  try {
    return await fetch(`${base}/user`, {
      headers: {
        accept: "application/vnd.github+json",
        authorization: `Bearer ${token}`,
        "user-agent": "hooklab-token-auth",
        "x-github-api-version": "2022-11-28",
      },
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
  } catch (error) {
    const { message, code } = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
    throw new Error(`cannot reach GitHub at ${base}: ${message || code}`);
  }
}

/** GitHub's advice, in its order: `retry-after`, then the reset time, then a minute. */
function secondsToWait(headers: Headers, message = ""): number | undefined {
  if (Number(headers.get("retry-after")) > 0) return Number(headers.get("retry-after"));
  if (headers.get("x-ratelimit-remaining") === "0") {
    return Number(headers.get("x-ratelimit-reset")) - Date.now() / 1000;
  }
  return /rate limit/i.test(message) ? 60 : undefined;
}

function rateLimited(digest: string): Error {
  const until = new Date(limitedUntil.get(digest) ?? Date.now());
  return new Error(`GitHub's rate limit holds until ${until.toISOString()}`);
}
