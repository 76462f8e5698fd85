import { once } from "node:events";
import { createServer } from "node:http";

/**
 * Stands in for GitHub's `GET /user`, following the pages "Authenticating to the REST API" and
 * "Troubleshooting the REST API". The token picks the reply. It is served where Enterprise Server has it.
 */
export async function startGitHubStandIn() {
  const seen: string[] = [];
  const server = createServer(({ url, headers }, response) => {
    const token = /^(?:Bearer|token) (.+)$/.exec(headers.authorization ?? "")?.[1];
    seen.push(token);
    const [status, body, more] = replyTo(url, token, headers);
    response.writeHead(status, {
      "content-type": "application/json",
      "x-ratelimit-remaining": "4999",
      ...more,
    });
    response.end(JSON.stringify(typeof body === "string" ? { message: body, status: String(status) } : body));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  return { url: `http://127.0.0.1:${server.address().port}/api/v3`, seen, close };
}

function replyTo(url, token, headers) {
  const exhausted = {
    "x-ratelimit-remaining": "0",
    "x-ratelimit-reset": Math.ceil(Date.now() / 1000) + 3600,
  };
  if (!headers["user-agent"]) return [403, "A User-Agent header is required"];
  if ((headers["x-github-api-version"] ?? "2022-11-28") !== "2022-11-28")
    return [400, "Not a supported version"];
  if (url !== "/api/v3/user") return [404, "Not Found"];
  if (!token) return [401, "Requires authentication"];
  const replies = {
    ghp_valid: [200, { login: "sample-user", id: 583, type: "User", site_admin: false }],
    ghs_installation: [403, "Resource not accessible by integration"],
    ghp_primary403: [403, "API rate limit exceeded", exhausted],
    ghp_primary429: [429, "API rate limit exceeded", exhausted],
    ghp_secondary: [403, "You have exceeded a secondary rate limit"],
    ghp_retryAfter: [429, "You have exceeded a secondary rate limit", { "retry-after": "120" }],
    ghp_lockedOut: [403, "Maximum number of login attempts exceeded"],
    ghp_outage: [502, "Server Error"],
  };
  return replies[token] ?? [401, "Bad credentials"];
}
