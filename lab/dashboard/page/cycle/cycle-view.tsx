import type { VNode } from "preact";
import { percentile } from "../../../system/clock.js";
import { type Kept, useEvents, useNewest } from "../link/store.js";
import { clock, fileName, milliseconds } from "../parts/format.js";
import { Card, Facts, Table } from "../parts/layout.js";
import { Empty, ProblemNote, VerdictBadge } from "../parts/notes.js";
import { placeOf, useBlocker } from "./blocker.js";
import { CycleChart, PARTS } from "./cycle-chart.js";

const LISTED_SAVES = 8;

export function CycleView(): VNode {
  const saves = useEvents("reload");
  const blocker = useBlocker();
  const times = saves.map(({ ms }) => ms);
  return (
    <div class="stack page">
      {blocker && (
        <Card title="Current error" tools={<code>{placeOf(blocker)}</code>}>
          <div class="body">
            <ProblemNote problem={blocker} />
          </div>
        </Card>
      )}
      <Card title="Edit to decision">
        {saves.length === 0 ? (
          <Empty title="No saves yet">
            Edit your webhook and save it. Each save becomes a bar here: the time until the apiserver decided
            with the new code.
          </Empty>
        ) : (
          <>
            <div class="body">
              <Facts
                layout="large"
                of={{
                  "Last save": milliseconds(times.at(-1) ?? 0),
                  Median: milliseconds(percentile(times, 0.5)),
                  "95th percentile": milliseconds(percentile(times, 0.95)),
                  Saves: saves.length,
                }}
              />
              <CycleChart saves={saves} />
            </div>
            <Table head={["Version", "Time", "Saved", ...PARTS.map(([name]) => name), "Total", "Changed"]}>
              {saves
                .slice(-LISTED_SAVES)
                .reverse()
                .map((save) => (
                  <SaveRow key={save.order} save={save} />
                ))}
            </Table>
          </>
        )}
      </Card>
      <Examples />
      <Output />
    </div>
  );
}

function SaveRow({ save }: { save: Kept<"reload"> }): VNode {
  return (
    <tr>
      <td>{save.version}</td>
      <td class="muted">{clock(save.at)}</td>
      <td>{save.files.map(fileName).join(", ")}</td>
      {PARTS.map(([name, msOf]) => (
        <td key={name} class="muted tight">
          {milliseconds(msOf(save))}
        </td>
      ))}
      <td class="tight">{milliseconds(save.ms)}</td>
      <td class="muted">{save.examples.map(({ name }) => name).join(", ")}</td>
    </tr>
  );
}

function Examples(): VNode {
  const examples = useNewest("examples")?.examples ?? [];
  return (
    <Card title="Examples">
      {examples.length === 0 ? (
        <Empty title="No examples">
          Put manifests in <code>examples/</code> beside the webhook. They are tried after every save.
        </Empty>
      ) : (
        <Table head={["Example", "Verdict", "Message"]}>
          {examples.map(({ name, verdict, previous, message }) => (
            <tr key={name}>
              <td class="tight">{name}</td>
              <td class="tight">
                <VerdictBadge verdict={verdict} />
                {previous && previous !== verdict && (
                  <span class="muted"> was {previous.replace("-", " ")}</span>
                )}
              </td>
              <td class="muted wide">{message}</td>
            </tr>
          ))}
        </Table>
      )}
    </Card>
  );
}

function Output(): VNode | null {
  const lines = [...useEvents("output"), ...useEvents("error"), ...useEvents("notice")];
  if (lines.length === 0) return null;
  return (
    <Card title="Output">
      <div class="log">
        <pre class="code">
          {lines
            .sort((a, b) => a.order - b.order)
            .map((line) => (
              <div key={line.order} class={line.event}>
                <span class="muted">{clock(line.at)}</span> {"text" in line ? line.text : line.message}
              </div>
            ))}
        </pre>
      </div>
    </Card>
  );
}
