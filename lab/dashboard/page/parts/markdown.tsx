import { Lexer, type MarkedToken, type Token } from "marked";
import type { ComponentChild, VNode } from "preact";
import { Table } from "./layout.js";

/** Builds elements from the parsed Markdown and never from HTML, so markup in it stays text. */
export function Markdown({ text }: { text: string }): VNode {
  return <div class="prose">{drawAll(Lexer.lex(text))}</div>;
}

function drawAll(tokens: Token[]): ComponentChild[] {
  return tokens.map((token) => draw(token as MarkedToken));
}

function draw(token: MarkedToken): ComponentChild {
  const children = "tokens" in token && token.tokens ? drawAll(token.tokens) : undefined;
  switch (token.type) {
    case "heading":
      return token.depth === 1 ? <h2>{children}</h2> : <h3>{children}</h3>;
    case "paragraph":
      return <p>{children}</p>;
    case "blockquote":
      return <blockquote class="note quiet">{children}</blockquote>;
    case "list":
      return token.ordered ? (
        <ol start={token.start || 1}>{drawAll(token.items)}</ol>
      ) : (
        <ul>{drawAll(token.items)}</ul>
      );
    case "list_item":
      return <li>{children}</li>;
    case "table":
      return (
        <Table head={token.header.map(({ tokens }) => drawAll(tokens))}>
          {token.rows.map((cells, row) => (
            <tr key={row}>
              {cells.map(({ tokens }, column) => (
                <td key={column}>{drawAll(tokens)}</td>
              ))}
            </tr>
          ))}
        </Table>
      );
    case "code":
      return (
        <pre class="code">
          <div>{token.text}</div>
        </pre>
      );
    case "codespan":
      return <code>{token.text}</code>;
    case "strong":
      return <strong>{children}</strong>;
    case "em":
      return <em>{children}</em>;
    case "link":
      // Other links lead to files beside the page, which are not served.
      if (!/^https?:\/\//.test(token.href)) return children;
      return (
        <a href={token.href} target="_blank" rel="noreferrer">
          {children}
        </a>
      );
    case "br":
      return <br />;
    case "hr":
      return <hr />;
    default:
      return children ?? ("text" in token ? token.text : null);
  }
}
