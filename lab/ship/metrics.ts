import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";

// From a handler that only reads the object up to the longest timeout that Kubernetes allows.
const DURATION_BUCKETS: number[] = [0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30];

/** What `/metrics` shows. No label takes its value from a request, so the series cannot grow without bound. */
export class Metrics {
  readonly registry: Registry = new Registry();

  readonly refusals: Counter<"status"> = new Counter({
    name: "hooklab_refused_requests_total",
    help: "Requests that reached no hook, by HTTP status.",
    labelNames: ["status"],
    registers: [this.registry],
  });

  readonly certificateExpiry: Gauge = new Gauge({
    name: "hooklab_certificate_expiry_timestamp_seconds",
    help: "When the certificate in use expires.",
    registers: [this.registry],
  });

  readonly #durations = new Histogram({
    name: "hooklab_call_duration_seconds",
    help: "Time in the handler, by hook and decision. Its _count is the number of calls.",
    labelNames: ["hook", "kind", "decision"],
    buckets: DURATION_BUCKETS,
    registers: [this.registry],
  });

  constructor() {
    collectDefaultMetrics({ register: this.registry });
  }

  countCall(hook: string, kind: string, decision: string, ms: number): void {
    this.#durations.observe({ hook, kind, decision }, ms / 1000);
  }
}
