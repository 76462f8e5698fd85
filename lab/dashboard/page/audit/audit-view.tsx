import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { counted } from "../../../output/counted.js";
import type { AuditEvent, PolicyTally } from "../../../policy/events.js";
import { ask } from "../link/api.js";
import { useNewest } from "../link/store.js";
import { useTask } from "../link/use-task.js";
import { Choice, Search } from "../parts/fields.js";
import { clock, milliseconds, searchFor } from "../parts/format.js";
import { Card, Facts, Table } from "../parts/layout.js";
import { Badge, Empty, ProblemNote } from "../parts/notes.js";

const NO_NAMESPACE = "(cluster)";
const MOST_CHIPS = 12;
const MOST_ROWS = 50;

export function AuditView(): VNode {
  const audit = useWholeAudit();
  const { problem, isRunning, run } = useTask<unknown>();
  const [query, setQuery] = useState("");
  const [namespace, setNamespace] = useState("");
  const namespaces = (audit?.policies ?? []).flatMap((tally) => tally.namespaces.map(labelOf)).sort();
  return (
    <div class="stack page">
      <div class="row">
        <Search label="Search violations" value={query} onChange={setQuery} />
        <Choice
          label="Namespace"
          none="Any namespace"
          options={namespaces}
          value={namespace}
          onChange={setNamespace}
        />
        <button
          type="button"
          class="primary push"
          aria-busy={isRunning}
          onClick={() => run(() => ask("audit", {}))}
        >
          Audit now
        </button>
      </div>
      <ProblemNote problem={problem} />
      {audit ? (
        <Report {...{ audit, query, namespace }} onNamespace={setNamespace} />
      ) : (
        <Empty title="No audit yet">
          An audit holds the objects that already exist against your Rego policies. Start the lab with{" "}
          <code>hooklab dev --policy DIR</code> and choose Audit now, or add <code>--every 60s</code>.
        </Empty>
      )}
    </div>
  );
}

/** The last audit. Its event holds only a sample of a long list of violations, so the rest is asked for. */
function useWholeAudit(): AuditEvent | undefined {
  const audit = useNewest("audit");
  const { value: whole, problem, run } = useTask<AuditEvent>();
  const isSample = audit !== undefined && audit.violations.length < audit.total;
  useEffect(() => {
    if (isSample) run(async (signal) => ({ ...audit, violations: await ask("violations", {}, signal) }));
  }, [audit]);
  return isSample && !problem ? whole : audit;
}

interface ReportProps {
  audit: AuditEvent;
  query: string;
  namespace: string;
  onNamespace(namespace: string): void;
}

function Report({ audit, query, namespace, onNamespace }: ReportProps): VNode {
  const matches = searchFor(query);
  const texts = useMemo(
    () =>
      audit.violations.map((one) =>
        [one.policy, labelOf(one), one.kind, one.name, one.message].join(" ").toLowerCase(),
      ),
    [audit],
  );
  const found = audit.violations.filter(
    (violation, index) => (!namespace || labelOf(violation) === namespace) && matches(texts[index] as string),
  );
  const isNarrowed = query.trim() !== "" || namespace !== "";
  const groups = audit.policies
    .map((tally) => ({ tally, violations: found.filter(({ policy }) => policy === tally.policy) }))
    .filter(({ violations }) => violations.length > 0 || !isNarrowed)
    .sort((a, b) => b.tally.count - a.tally.count);
  const facts = {
    Violations: audit.total.toLocaleString("en"),
    Objects: audit.objects.toLocaleString("en"),
    Policies: audit.policies.length,
    Audited: clock(audit.time),
    Took: milliseconds(audit.ms),
  };
  return (
    <>
      <Facts layout="large" of={facts} />
      {audit.errors.map((error) => (
        <ProblemNote key={error.message} problem={error} tone="warn" />
      ))}
      {audit.violations.length < audit.total && (
        <p class="note quiet">
          The counts are complete, but only {counted(audit.violations.length, "violation")} can be listed and
          searched here. <code>hooklab policy audit</code> prints them all.
        </p>
      )}
      {groups.length === 0 && <Empty title="No violation matches">Change the search or the namespace.</Empty>}
      {groups.map((group) => (
        <Policy key={group.tally.policy} {...{ ...group, namespace, onNamespace }} />
      ))}
    </>
  );
}

function Policy({
  tally,
  violations,
  namespace,
  onNamespace,
}: { tally: PolicyTally } & Pick<AuditEvent, "violations"> &
  Pick<ReportProps, "namespace" | "onNamespace">): VNode {
  const worst = tally.namespaces.toSorted((a, b) => b.count - a.count).slice(0, MOST_CHIPS);
  const tone = tally.count === 0 ? "good" : tally.enforcement === "deny" ? "bad" : "warn";
  const tools = (
    <>
      <span class="muted">{tally.enforcement}</span>
      <Badge tone={tone}>{counted(tally.count, "violation")}</Badge>
    </>
  );
  return (
    <Card title={tally.policy} tools={tools}>
      {violations.length > 0 && (
        <>
          <div class="body row">
            {worst.map((entry) => {
              const label = labelOf(entry);
              return (
                <button
                  key={label}
                  type="button"
                  class="chip"
                  aria-pressed={label === namespace}
                  onClick={() => onNamespace(label === namespace ? "" : label)}
                >
                  {label} <strong>{entry.count}</strong>
                </button>
              );
            })}
          </div>
          <Table head={["Namespace", "Object", "Message"]}>
            {violations.slice(0, MOST_ROWS).map((violation, index) => (
              <tr key={index}>
                <td class="muted tight">{labelOf(violation)}</td>
                <td class="object">
                  <span class="muted">{violation.kind}</span> {violation.name}
                </td>
                <td class="wide">{violation.message}</td>
              </tr>
            ))}
          </Table>
          {violations.length > MOST_ROWS && (
            <p class="body muted">
              Search to see the other {counted(violations.length - MOST_ROWS, "violation")}.
            </p>
          )}
        </>
      )}
    </Card>
  );
}

function labelOf({ namespace }: { namespace?: string }): string {
  return namespace || NO_NAMESPACE;
}
