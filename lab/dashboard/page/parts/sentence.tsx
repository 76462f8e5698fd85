import type { VNode } from "preact";

/** A sentence of the lab's, in which backticks mark code. */
export function Sentence({ text }: { text: string }): VNode {
  return (
    <>{text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>
  );
}
