import type { Greeting } from "../../protocol.js";
import { ask, currentToken } from "./api.js";
import { applyUpdate, setState, state } from "./store.js";

const RETRY_MS = 400;
const ANSWER_LIMIT_MS = 1500;
const NONCE_BYTES = 12;

/** Keeps the state in step with the lab, and with the next one in its folder, as long as the tab lives. */
export async function followLab(): Promise<void> {
  let cursor = -1;
  for (;;) {
    const hiding = new AbortController();
    // A browser has six connections for all tabs of an origin, so only those in sight may hold one.
    const letGo = (): void => void (document.hidden && cursor >= 0 && hiding.abort());
    document.addEventListener("visibilitychange", letGo);
    try {
      if (cursor < 0) setState({ greeting: await ask("greet", {}), calls: [], events: {} });
      do {
        const update = await ask("update", { cursor }, hiding.signal);
        applyUpdate(update);
        cursor = update.cursor;
      } while (!document.hidden);
    } catch {
      if (!hiding.signal.aborted) setState({ link: "lost" });
    }
    document.removeEventListener("visibilitychange", letGo);
    if (!state.greeting) return;

    const address = await findLab(state.greeting);
    address.hash = location.hash;
    if (address.port !== location.port) return location.replace(address);
    if (address.searchParams.get("token") !== currentToken()) cursor = -1;
    history.replaceState(null, "", address.search + address.hash);
    setState({ link: cursor < 0 ? "connecting" : "live" });
  }
}

/** Waits until the tab is in sight and a lab of this folder has proved itself, and gives its address. */
async function findLab(greeting: Greeting): Promise<URL> {
  const origins = [...new Set([location.origin, ...greeting.origins])];
  for (;;) {
    if (!document.hidden) {
      const address = await Promise.any(origins.map((origin) => knock(origin, greeting))).catch(
        () => undefined,
      );
      if (address) return address;
      setState({ link: "lost" });
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/** Rejects unless the answer was sealed for this very request with this tab's key. */
async function knock(origin: string, { pass }: Greeting): Promise<URL> {
  const challenge = crypto.randomUUID();
  const response = await fetch(`${origin}/resume?ticket=${pass.ticket}&challenge=${challenge}`, {
    signal: AbortSignal.timeout(ANSWER_LIMIT_MS),
  });
  const sealed = await response.arrayBuffer();
  const keyBytes = Uint8Array.from(pass.key.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
  const address = await crypto.subtle.decrypt(
    {
      name: "AES-GCM",
      iv: sealed.slice(0, NONCE_BYTES),
      additionalData: new TextEncoder().encode(challenge),
    },
    await crypto.subtle.importKey("raw", keyBytes, "AES-GCM", false, ["decrypt"]),
    sealed.slice(NONCE_BYTES),
  );
  return new URL(new TextDecoder().decode(address));
}
