import { readFileSync } from "node:fs";
import { EVERY_KIND } from "../../lab/faults/entry.js";
import { FAULTS, type Fault, type Layer, lookalikesOf } from "../../lab/faults/table.js";
import { packageFile } from "../../lab/system/package-files.js";

const MARK =
  "<!-- From here on, `npx tsx scripts/maintenance/faults-page.ts` writes this page from lab/faults/table.ts. -->";

const HEADINGS: Record<Layer, string> = {
  review: "Review faults",
  http: "HTTP faults",
  network: "Network faults",
  tls: "TLS faults",
  patch: "Patch faults",
  configuration: "Configuration faults",
};

/** docs/faults.md as it should be: its present introduction, and then the fault table. */
export function faultsPage(): string {
  const [introduction = ""] = readFileSync(packageFile("docs/faults.md"), "utf8").split(MARK);
  const overview = FAULTS.map(
    ({ name, summary, outcomes }) =>
      `| [\`${name}\`](#${name}) | ${summary} | ${outcomes.Fail} | ${outcomes.Ignore} |`,
  );
  const sections = Object.entries(HEADINGS).flatMap(([layer, heading]) => [
    `## ${heading}`,
    ...FAULTS.filter((fault) => fault.layer === layer).map(sectionOf),
  ]);
  const table = [
    "| Fault | What is injected | Under `Fail` | Under `Ignore` |",
    "|---|---|---|---|",
    ...overview,
  ];
  return `${[introduction.trimEnd(), MARK, "## All faults", table.join("\n"), ...sections].join("\n\n")}\n`;
}

function sectionOf(fault: Fault): string {
  const { name, summary, signature, cause, tell, fix, kinds, options, toleratedByV1beta1 } = fault;
  const lookalikes = lookalikesOf(fault).map((other) => `[\`${other.name}\`](#${other.name})`);
  const facts = {
    Cause: cause,
    "Same text as": lookalikes.join(", "),
    "How to tell": tell,
    Fix: fix,
    v1beta1:
      toleratedByV1beta1 && "An AdmissionReview of that version is not checked for this, so calls succeed.",
    Hooks: kinds.length === EVERY_KIND.length ? "every kind" : kinds.join(", "),
    Options: [...options, "for"].map((option) => `\`--${option}\``).join(", "),
  };
  const list = Object.entries(facts).flatMap(([label, text]) => (text ? `- **${label}:** ${text}` : []));
  const error = signature ? [`\`\`\`text\n${signature}\n\`\`\``] : [];
  return [`### ${name}`, `${summary}.`, ...error, list.join("\n")].join("\n\n");
}
