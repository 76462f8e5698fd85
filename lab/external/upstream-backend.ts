import type { BackendFactory } from "../server/backend.js";
import { now } from "../system/clock.js";
import { LabError } from "../system/errors.js";
import { provideCertificate } from "./certificates.js";
import { ConfigFiles, type ConfigSources } from "./config-files.js";
import { describeConnectionError, Endpoint, isNotTls } from "./endpoint.js";
import { followSaves } from "./follow.js";
import { unanswered } from "./unanswered.js";

export interface UpstreamOptions extends ConfigSources {
  url: string;
  /** A folder to put a certificate in, for a server that has none. */
  certDir?: string;
}

/** Fronts a webhook server that the user runs, such as one in a debugger. */
export function upstreamBackend(options: UpstreamOptions): BackendFactory {
  const url = URL.canParse(options.url) ? new URL(options.url) : undefined;
  if (url?.protocol !== "https:" && url?.protocol !== "http:") {
    throw new LabError(
      `--upstream ${options.url} is not an HTTP or HTTPS URL.`,
      "Write it as https://127.0.0.1:9443.",
    );
  }
  return async (context) => {
    const files = await ConfigFiles.open(options, context.emit);
    if (options.certDir) await provideCertificate(options.certDir);
    const endpoint = new Endpoint(url);
    const useHttp = `${url.origin} speaks HTTP, not HTTPS. Use --upstream http://${url.host}`;
    const state = await endpoint.probe();
    if (state === "not-tls") throw new LabError(useHttp);
    if (state === "closed") {
      context.emit({
        event: "notice",
        message: `Nothing listens at ${url.origin} yet. Calls fail until it does.`,
      });
    }
    let version = 1;
    const watcher = await followSaves(files, context, (save) =>
      context.reloaded({ ...save, version: ++version, loadedAt: now() }),
    );
    return files.toBackend({
      async call(call) {
        try {
          return await endpoint.forward(call, files.programPath(call.hook));
        } catch (error) {
          const message = isNotTls(error)
            ? useHttp
            : `No reply from ${url.origin}: ${describeConnectionError(error)}`;
          return unanswered(call, message, context.failOpen);
        }
      },
      async close() {
        endpoint.close();
        await watcher?.close();
      },
    });
  };
}
