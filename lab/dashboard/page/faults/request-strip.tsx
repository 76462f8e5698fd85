import { Fragment, type VNode } from "preact";
import type { DrillReport, Fate } from "../../../drills/report.js";
import { milliseconds } from "../parts/format.js";
import type { Tone } from "../parts/notes.js";

const LANES: [Fate, label: string, Tone][] = [
  ["right", "Decided", "good"],
  ["refused", "Refused", "warn"],
  ["unchecked", "Unchecked", "info"],
  ["wrongly-admitted", "Wrongly admitted", "bad"],
];

/** A tick for each request, in the lane of its fate. The time with the fault is shaded. */
export function RequestStrip({ report: { requests, timeline, ms } }: { report: DrillReport }): VNode {
  const timeOf = (wanted: string): number => timeline.find(({ step }) => step === wanted)?.atMs ?? ms;
  return (
    <figure class="strip" aria-label="Requests over time">
      {LANES.map(([fate, label, tone]) => {
        const ticks = requests.filter((request) => request.fate === fate).map(({ atMs }) => `M${atMs} 2v6`);
        return (
          <Fragment key={fate}>
            <span class="muted">{label}</span>
            <svg class={tone} viewBox={`0 0 ${ms} 10`} preserveAspectRatio="none">
              <title>{`${label}: ${ticks.length}`}</title>
              <rect x={timeOf("injected")} width={timeOf("cleared") - timeOf("injected")} height="10" />
              <path d={ticks.join("")} />
            </svg>
          </Fragment>
        );
      })}
      <figcaption class="muted">
        <span>0 ms</span> <span>shaded while the fault is on</span> <span>{milliseconds(ms)}</span>
      </figcaption>
    </figure>
  );
}
