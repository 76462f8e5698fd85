import type { RefObject, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { CallRow } from "../../protocol.js";
import { clock, milliseconds, qualifiedName } from "../parts/format.js";
import { Badge, VerdictBadge } from "../parts/notes.js";

const ROW_HEIGHT = 32;
// Drawn beyond each edge, so that quick scrolling shows no gap.
const SPARE_ROWS = 10;

interface CallListProps {
  /** Newest first. */
  rows: CallRow[];
  openId?: number;
  onOpen(id: number | undefined): void;
  onScrolled(isScrolled: boolean): void;
}

/** Draws only the rows in sight. */
export function CallList({ rows, openId, onOpen, onScrolled }: CallListProps): VNode {
  const scroller = useRef<HTMLDivElement>(null);
  const [topRow, setTopRow] = useState(0);
  const pageRows = usePageRows(scroller);

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === "Escape") onOpen(undefined);
    const steps = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1, Enter: 0, PageDown: pageRows, PageUp: -pageRows };
    const step = { ...steps, End: rows.length, Home: -rows.length }[event.key];
    if (step === undefined || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const from = rows.findIndex(({ id }) => id === openId);
    const index = Math.max(0, Math.min(rows.length - 1, from + step));
    const element = scroller.current as HTMLDivElement;
    const lowest = (index + 1) * ROW_HEIGHT - element.clientHeight;
    element.scrollTop = Math.min(index * ROW_HEIGHT, Math.max(element.scrollTop, lowest));
    onOpen(rows[index]?.id);
  };
  const onScroll = (): void => {
    const scrollTop = scroller.current?.scrollTop ?? 0;
    setTopRow(Math.floor(scrollTop / ROW_HEIGHT));
    onScrolled(scrollTop > 0);
  };

  const first = Math.max(0, topRow - SPARE_ROWS);
  return (
    <div class="call-list">
      <div class="call head" aria-hidden="true">
        {["#", "Time", "Decision", "Operation", "Object", "Hook", "Message", "Took"].map((label) => (
          <span key={label}>{label}</span>
        ))}
      </div>
      <div
        class="scroller"
        role="listbox"
        aria-label="Calls"
        aria-activedescendant={openId === undefined ? undefined : `call-${openId}`}
        tabIndex={0}
        ref={scroller}
        onKeyDown={onKeyDown}
        onScroll={onScroll}
      >
        <div style={{ height: `${rows.length * ROW_HEIGHT}px`, paddingTop: `${first * ROW_HEIGHT}px` }}>
          {rows.slice(first, topRow + pageRows + SPARE_ROWS).map((call) => (
            <Row key={call.id} call={call} isOpen={call.id === openId} onOpen={onOpen} />
          ))}
        </div>
      </div>
    </div>
  );
}

function usePageRows(scroller: RefObject<HTMLDivElement | null>): number {
  const [pageRows, setPageRows] = useState(0);
  useLayoutEffect(() => {
    const element = scroller.current as HTMLDivElement;
    const measure = (): void => setPageRows(Math.ceil(element.clientHeight / ROW_HEIGHT));
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, []);
  return pageRows;
}

function Row({
  call,
  isOpen,
  onOpen,
}: { call: CallRow; isOpen: boolean } & Pick<CallListProps, "onOpen">): VNode {
  const { id, time, decision, operation, resource, user, hook, message, fault, ms } = call;
  return (
    // biome-ignore lint/a11y/useFocusableInteractive lint/a11y/useKeyWithClickEvents: the list holds the focus and takes the keys
    <div
      class="call"
      role="option"
      id={`call-${id}`}
      aria-selected={isOpen}
      style={{ height: `${ROW_HEIGHT}px` }}
      onClick={() => onOpen(id)}
    >
      <span class="muted">{id}</span>
      <span class="muted">{clock(time)}</span>
      <span>
        <VerdictBadge verdict={decision} />
      </span>
      <span class="muted">{operation}</span>
      <span>
        {fault && <Badge tone="fault">{fault}</Badge>} <span class="muted">{resource}</span>{" "}
        {qualifiedName(call) || user}
      </span>
      <span>{hook}</span>
      <span class="muted">{message}</span>
      <span class="muted">{milliseconds(ms)}</span>
    </div>
  );
}
