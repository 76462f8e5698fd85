import type { Command } from "commander";
export function defineAudit(_: Command): void {}
