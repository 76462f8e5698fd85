import { createServer } from "node:http";
import type { Socket } from "node:net";
import type { HookSpec } from "../../authoring/hook-spec.js";
import { timeoutSecondsOf } from "../../runner/deadline.js";
import type { Reply } from "../../server/backend.js";
import type { Exchange } from "../../server/dispatcher.js";
import type { CallEffect, EffectContext, StandingEffect, Undo } from "../effect.js";
import { reregister } from "../registration.js";

const USUAL_DELAY_MS = 2000;
const SHARE_OF_TIMEOUT = 0.6;

// As a template leaves it when the release name is empty. For the leading hyphen, resolvers fail it
// without asking a server, so the error is the same offline and behind DNS that invents answers.
const UNKNOWN_HOST = "-webhook.hooklab.invalid";

/** Unless given, short enough that the call still succeeds. */
export function delayFor(hook: HookSpec, delayMs?: number): number {
  return delayMs ?? Math.min(USUAL_DELAY_MS, timeoutSecondsOf(hook) * 1000 * SHARE_OF_TIMEOUT);
}

export const latency: CallEffect = (exchange, next, { cleared, delayMs }) =>
  hold(exchange, next, cleared, delayFor(exchange.call.hook, delayMs));

export const hang: CallEffect = (exchange, next, { cleared }) => hold(exchange, next, cleared);

export const reset: CallEffect = async ({ response }, _next, { lab }) => {
  await lab.listener.connections.reset(response.req.socket);
  return undefined;
};

export const refuse: StandingEffect = async ({ lab: { listener } }) => {
  await listener.suspend();
  return () => listener.resume();
};

// Reading is what lets the socket notice that the caller has given up.
export const stalledHandshake: StandingEffect = (context) => divert(context, (socket) => socket.resume());

export const plainHttp: StandingEffect = (context) => {
  const { https } = context.lab.listener;
  const server = createServer((request, response) => https.emit("request", request, response));
  return divert(context, (socket) => server.emit("connection", socket));
};

export const noSuchHost: StandingEffect = (context) =>
  reregister(context, ({ url }) => ({ url: Object.assign(new URL(url), { hostname: UNKNOWN_HOST }).href }));

async function divert({ lab }: EffectContext, diversion: (socket: Socket) => void): Promise<Undo> {
  await lab.listener.divert(diversion);
  return () => lab.listener.divert();
}

/** Keeps a call waiting until the time is up, the fault is cleared or the caller leaves. */
async function hold(
  { call }: Exchange,
  next: () => Promise<Reply | undefined>,
  cleared: AbortSignal,
  ms?: number,
): Promise<Reply | undefined> {
  const signals = [call.signal, cleared];
  await new Promise<void>((resolve) => {
    const release = (): void => {
      clearTimeout(timer);
      for (const signal of signals) signal.removeEventListener("abort", release);
      resolve();
    };
    const timer = ms === undefined ? undefined : setTimeout(release, ms);
    for (const signal of signals) signal.addEventListener("abort", release);
    if (signals.some(({ aborted }) => aborted)) release();
  });
  return call.signal.aborted ? undefined : next();
}
