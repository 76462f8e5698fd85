import type { VNode } from "preact";

// Past this, an element for each line makes the page slow to answer.
const MOST_PAINTED_LINES = 1500;
const YAML_KEY = /^(\s*(?:- )*)([\w./-]+)(:(?: .*)?)$/;

export function Yaml({ text }: { text: string }): VNode {
  const paint = (line: string): VNode => {
    const [, lead, key, rest] = YAML_KEY.exec(line) ?? [];
    if (!key) return <div>{line || " "}</div>;
    return (
      <div>
        {lead}
        <span class="key">{key}</span>
        {rest}
      </div>
    );
  };
  return <Lines text={text} paint={paint} />;
}

export function Diff({ text }: { text: string }): VNode {
  const paint = (line: string): VNode => {
    if (line.startsWith("+")) return <ins>{line}</ins>;
    return line.startsWith("-") ? <del>{line}</del> : <div class="same">{line}</div>;
  };
  return <Lines text={text} paint={paint} />;
}

function Lines({ text, paint }: { text: string; paint(line: string): VNode }): VNode {
  const lines = text.trimEnd().split("\n");
  return (
    <pre class="code">
      {lines.slice(0, MOST_PAINTED_LINES).map(paint)}
      {lines.length > MOST_PAINTED_LINES && <div>{lines.slice(MOST_PAINTED_LINES).join("\n")}</div>}
    </pre>
  );
}
