import type { Effect } from "./effect.js";
import * as certificates from "./effects/certificates.js";
import * as http from "./effects/http.js";
import { lockout } from "./effects/lockout.js";
import * as network from "./effects/network.js";
import * as patches from "./effects/patches.js";
import * as reviews from "./effects/reviews.js";
import type { FaultName } from "./table.js";

/** How each fault of the table is injected. */
export const EFFECTS: Record<FaultName, Effect> = {
  "wrong-uid": { stage: "reply", onCall: reviews.wrongUid },
  "missing-uid": { stage: "reply", onCall: reviews.missingUid },
  "missing-response": { stage: "reply", onCall: reviews.missingResponse },
  "missing-kind": { stage: "reply", onCall: reviews.missingKind },
  "handler-crash": { stage: "reply", onCall: reviews.handlerCrash },
  "http-500": { stage: "reply", onCall: http.serverError },
  "http-404": { stage: "reply", onCall: http.notFound },
  "html-body": { stage: "reply", onCall: http.htmlBody },
  "truncated-body": { stage: "reply", onCall: http.truncatedBody },
  latency: { stage: "delay", onCall: network.latency },
  hang: { stage: "reply", onCall: network.hang },
  refuse: { stage: "port", start: network.refuse },
  reset: { stage: "reply", onCall: network.reset },
  "stalled-handshake": { stage: "port", start: network.stalledHandshake },
  "no-such-host": { stage: "address", start: network.noSuchHost },
  "expired-cert": { stage: "certificate", start: certificates.expiredCert },
  "future-cert": { stage: "certificate", start: certificates.futureCert },
  "expired-ca": { stage: "certificate", start: certificates.expiredCa },
  "wrong-san": { stage: "certificate", start: certificates.wrongSan },
  "cn-only": { stage: "certificate", start: certificates.cnOnly },
  "unknown-ca": { stage: "certificate", start: certificates.unknownCa },
  "missing-intermediate": { stage: "certificate", start: certificates.missingIntermediate },
  "client-only-eku": { stage: "certificate", start: certificates.clientOnlyEku },
  "plain-http": { stage: "port", start: network.plainHttp },
  "garbled-ca-bundle": { stage: "ca-bundle", start: certificates.garbledCaBundle },
  "patch-missing-parent": { stage: "reply", onCall: patches.missingParent },
  "patch-unescaped-slash": { stage: "reply", onCall: patches.unescapedSlash },
  "patch-without-type": { stage: "reply", onCall: patches.withoutType },
  "patch-from-validator": { stage: "reply", onCall: patches.fromValidator },
  lockout: { stage: "cluster", start: lockout },
};
