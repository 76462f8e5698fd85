import { readFile } from "node:fs/promises";
import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import type { Method } from "../control/protocol.js";
import { describeError } from "../system/errors.js";
import { packageFile } from "../system/package-files.js";
import type { Site } from "./dashboard.js";
import { checkCaller, checkToken, Refusal, securityHeaders } from "./guard.js";
import { pageMethods } from "./methods.js";
import { Passes } from "./passes.js";

const ASSET_TYPES = new Map([
  ["/main.js", "text/javascript"],
  ["/main.css", "text/css"],
]);
// The apiserver takes 3 MiB for one object, and a pasted text may hold a few.
const BODY_LIMIT_MIB = 8;

type Content = [type: string, body: string | Buffer];

export function routesOf(site: Site): RequestListener {
  const passes = new Passes(site.lab.stateDirectory);
  const methods = new Map<string, Method>(Object.entries(pageMethods(site, passes)));
  const headers = securityHeaders(site);

  function resume(request: IncomingMessage, response: ServerResponse, query: URLSearchParams): Content {
    checkCaller(request, site, site.origins);
    const sealed = passes.seal(query.get("ticket") ?? "", query.get("challenge") ?? "", site.url);
    if (!sealed) throw new Refusal(401, "This ticket is not from a lab in this folder.");
    response.setHeader("access-control-allow-origin", request.headers.origin ?? site.origin);
    return ["application/octet-stream", sealed];
  }

  async function route(request: IncomingMessage, response: ServerResponse): Promise<Content> {
    const url = new URL(request.url ?? "", site.origin);
    const { pathname } = url;
    if (pathname === "/resume") return resume(request, response, url.searchParams);
    checkCaller(request, site);
    checkToken(url, site);
    if (pathname === "/") return ["text/html; charset=utf-8", await pageWith(site.token)];
    const type = ASSET_TYPES.get(pathname);
    if (type) return [`${type}; charset=utf-8`, await readAsset(pathname)];
    const method = request.method === "POST" && methods.get(pathname.replace(/^\/api\//, ""));
    if (!method) throw new Refusal(404, "The dashboard has nothing at this address.");
    return ["application/json", JSON.stringify(await run(method, await readParams(request), response))];
  }

  return async (request, response) => {
    response.setHeaders(headers);
    const [type, body] = await route(request, response).catch((error): Content => {
      response.statusCode = error instanceof Refusal ? error.status : 400;
      return ["text/plain; charset=utf-8", describeError(error).message];
    });
    response.setHeader("content-type", type).end(body);
  };
}

async function readParams(request: IncomingMessage): Promise<unknown> {
  if (!(Number(request.headers["content-length"]) <= BODY_LIMIT_MIB * 2 ** 20)) {
    throw new Refusal(
      413,
      `The dashboard takes at most ${BODY_LIMIT_MIB} MiB. Use the command line for more.`,
    );
  }
  return json(request);
}

async function run(method: Method, params: unknown, response: ServerResponse): Promise<object> {
  const hangUp = new AbortController();
  response.on("close", () => hangUp.abort());
  try {
    return { result: await method(params as never, { signal: hangUp.signal, progress() {} }) };
  } catch (error) {
    return { error: describeError(error) };
  }
}

function readAsset(name: string): Promise<Buffer> {
  return readFile(packageFile("dist/lab/dashboard/page", name));
}

async function pageWith(token: string): Promise<string> {
  // Inline, because browsers fetch an icon again later, when the token may have changed.
  const icon = (await readAsset("icon.svg")).toString("base64");
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>hooklab</title>
<link rel="icon" href="data:image/svg+xml;base64,${icon}">
<link rel="stylesheet" href="main.css?token=${token}">
<script type="module" src="main.js?token=${token}"></script>
<body></body>
</html>
`;
}
