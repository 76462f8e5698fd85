import type { ComponentChildren, VNode } from "preact";

export function Card({
  title,
  tools,
  children,
}: {
  title: string;
  tools?: ComponentChildren;
  children: ComponentChildren;
}): VNode {
  return (
    <section class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {tools}
      </header>
      {children}
    </section>
  );
}

/** Labelled values. Those that are undefined are left out. */
export function Facts({
  of,
  layout = "",
}: {
  of: Record<string, ComponentChildren>;
  layout?: "" | "large" | "list";
}): VNode {
  return (
    <dl class={`facts ${layout}`}>
      {Object.entries(of)
        .filter(([, value]) => value !== undefined)
        .map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export function Table({ head, children }: { head: ComponentChildren[]; children: ComponentChildren }): VNode {
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            {head.map((label, column) => (
              <th key={column}>{label}</th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}
