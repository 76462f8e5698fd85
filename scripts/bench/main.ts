import { readdirSync } from "node:fs";
import { cpus, totalmem } from "node:os";
import { print } from "../../lab/output/terminal.js";
import { LabError } from "../../lab/system/errors.js";
import { printFailure } from "../support/failure.js";
import { dropExtraCertificates } from "./environment.js";
import type { Figure, Section } from "./figure.js";

const sections: string[] = readdirSync(new URL("sections", import.meta.url)).map((file) =>
  file.replace(/\.ts$/, ""),
);
dropExtraCertificates();
const requested: string[] = process.argv.slice(2);

print(
  `${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}\n`,
);
print("| Measure | hooklab | Compared with | Ratio | Target |\n|---|---|---|---|---|");
for (const name of requested.length > 0 ? requested : sections) {
  try {
    if (!sections.includes(name))
      throw new LabError(`No section "${name}".`, `Choose from ${sections.join(", ")}.`);
    const section: Section = await import(`./sections/${name}.js`);
    for (const figure of await section.measure()) print(formatRow(figure));
  } catch (error) {
    printFailure(error);
    process.exitCode = 2;
  }
}

function formatRow({ name, ours, unit, peer, target }: Figure): string {
  const amount = (value: number): string =>
    `${value.toLocaleString("en", { maximumFractionDigits: value < 100 ? 1 : 0 })} ${unit}`;
  const gain = peer ? (unit === "req/s" ? ours / peer.value : peer.value / ours) : Number.NaN;
  const times = (ratio: number): string => `${ratio.toFixed(ratio < 10 ? 2 : 1)}×`;
  const isCost = target !== undefined && "within" in target;
  const ratio = peer ? (isCost ? `${times(1 / gain)} its cost` : `${times(gain)} as good`) : "";
  const goal = target ? judge(target, gain, ours) : "";
  return `| ${name} | ${amount(ours)} | ${peer ? `${peer.name}: ${amount(peer.value)}` : ""} | ${ratio} | ${goal} |`;
}

function judge(target: NonNullable<Figure["target"]>, gain: number, ours: number): string {
  const outcome = (met: boolean): string => (met ? "met" : "**missed**");
  if ("faster" in target) return `≥ ${target.faster}×: ${outcome(gain >= target.faster)}`;
  if ("within" in target) return `≤ ${target.within}×: ${outcome(1 / gain <= target.within)}`;
  return `≤ ${target.atMost}: ${outcome(ours <= target.atMost)}`;
}
