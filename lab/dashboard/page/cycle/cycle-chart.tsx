import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import type { ReloadEvent } from "../../../session/events.js";
import { milliseconds } from "../parts/format.js";
import { useTheme } from "../parts/theme.js";

/** The stretches from a save to its decision, in order. Each has a colour of its name in the style sheet. */
export const PARTS: [name: string, msOf: (save: ReloadEvent) => number][] = [
  ["Notice", ({ noticeMs }) => Math.max(0, noticeMs)],
  ["Load", ({ loadMs }) => loadMs],
  ["Decide", ({ ms, noticeMs, loadMs }) => Math.max(0, ms - noticeMs - loadMs)],
];

const HEIGHT = 220;
// So that the first few saves are not drawn as walls.
const FEWEST_SLOTS = 20;

/** A stacked bar for each save. */
export function CycleChart({ saves }: { saves: ReloadEvent[] }): VNode {
  const holder = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot | undefined>(undefined);
  const [pointedAt, setPointedAt] = useState<number | null>(null);
  const theme = useTheme();
  const plotted = useRef(saves);
  plotted.current = saves;

  useLayoutEffect(() => {
    const element = holder.current as HTMLDivElement;
    const labelOf = (slot: number): string => {
      const save = plotted.current[slot - 1];
      return save ? `v${save.version}` : "";
    };
    const chart = new uPlot(optionsFor(element, labelOf, setPointedAt), stacked(saves), element);
    const observer = new ResizeObserver(() => chart.setSize({ width: element.clientWidth, height: HEIGHT }));
    observer.observe(element);
    plot.current = chart;
    return () => {
      observer.disconnect();
      chart.destroy();
    };
  }, [theme]);
  useLayoutEffect(() => plot.current?.setData(stacked(saves)), [saves]);

  const save = saves[pointedAt ?? -1] ?? (saves.at(-1) as ReloadEvent);
  return (
    <figure class="chart">
      <div ref={holder} role="img" aria-label="The time from each save to its decision" />
      <figcaption class="row">
        <strong>Version {save.version}</strong>
        {PARTS.map(([name, msOf]) => (
          <span key={name} class={`part ${name.toLowerCase()}`}>
            <span class="muted">{name}</span> {milliseconds(msOf(save))}
          </span>
        ))}
      </figcaption>
    </figure>
  );
}

/** Running totals, the tallest first, so that each bar is painted over the one that includes it. */
function stacked(saves: ReloadEvent[]): uPlot.AlignedData {
  const totals = PARTS.map((_, last) =>
    saves.map((save) => PARTS.slice(0, last + 1).reduce((sum, [, msOf]) => sum + msOf(save), 0)),
  );
  return [saves.map((_, index) => index + 1), ...totals.reverse()];
}

function optionsFor(
  element: HTMLElement,
  labelOf: (slot: number) => string,
  onPoint: (index: number | null) => void,
): uPlot.Options {
  const style = getComputedStyle(element);
  const colour = (name: string): string => style.getPropertyValue(`--${name.toLowerCase()}`);
  const axis: uPlot.Axis = {
    stroke: colour("muted"),
    font: `11px ${style.fontFamily}`,
    ticks: { show: false },
  };
  const bars = PARTS.map(([name]) => ({
    fill: colour(name),
    width: 0,
    points: { show: false },
    paths: uPlot.paths.bars?.({ size: [0.7, 36] }),
  }));
  return {
    width: element.clientWidth,
    height: HEIGHT,
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { x: false } },
    scales: {
      x: { time: false, range: ({ data }) => [0.4, Math.max(data[0]?.length ?? 0, FEWEST_SLOTS) + 0.6] },
      y: { range: (_chart, _least, most) => [0, most * 1.1] },
    },
    axes: [
      {
        ...axis,
        size: 24,
        grid: { show: false },
        incrs: [1, 2, 5, 10, 20, 50, 100, 200, 500],
        values: (_chart, slots) => slots.map(labelOf),
      },
      {
        ...axis,
        size: 68,
        grid: { stroke: colour("line"), width: 1 },
        values: (_chart, ticks) => ticks.map((tick) => `${tick} ms`),
      },
    ],
    series: [{}, ...bars.reverse()],
    hooks: { setCursor: [({ cursor }) => onPoint(cursor.idx ?? null)] },
  };
}
