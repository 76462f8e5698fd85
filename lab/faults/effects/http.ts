import type { CallEffect } from "../effect.js";

const SIGN_IN_PAGE = "<!doctype html>\n<title>Sign in</title>\n<h1>Sign in to continue</h1>\n";

export const serverError: CallEffect = answering(500, "text/plain", "Internal Server Error");
export const notFound: CallEffect = answering(404, "text/plain", "404 page not found");
export const htmlBody: CallEffect = answering(200, "text/html", SIGN_IN_PAGE);

export const truncatedBody: CallEffect = async ({ response }, next) => {
  const reply = await next();
  if (!reply) return undefined;
  const body = Buffer.from(reply.body);
  response.writeHead(200, { "content-type": "application/json", "content-length": Math.max(body.length, 1) });
  response.write(body.subarray(0, body.length / 2), () => response.socket?.end());
  return undefined;
};

function answering(status: number, type: string, body: string): CallEffect {
  return async () => ({ status, body, headers: { "content-type": `${type}; charset=utf-8` } });
}
