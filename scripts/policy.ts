import type { Command } from "commander";
import { defineAudit } from "./policy/audit.js";
import { defineCheck } from "./policy/check.js";
import { defineDocs } from "./policy/docs.js";
import { defineGenerate } from "./policy/generate.js";
import { defineTest } from "./policy/test.js";
import { withExamples } from "./support/options.js";

export function define(command: Command): void {
  defineTest(command.command("test").description("run Rego unit tests and gator suites"));
  defineCheck(command.command("check").description("check manifests against the policies, with no cluster"));
  defineAudit(command.command("audit").description("report violations among a cluster's existing objects"));
  defineGenerate(
    command.command("generate").description("write Gatekeeper's ConstraintTemplates and Constraints"),
  );
  defineDocs(command.command("docs").description("write Markdown about the policies"));
  withExamples(command, "hooklab policy test", "hooklab policy check deploy/", "hooklab dev --policy policy");
}
