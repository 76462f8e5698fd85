import { useLayoutEffect, useState } from "preact/hooks";
import { type CallRow, type Greeting, type KeptEvent, keepEvent, type Update } from "../../protocol.js";

export type Kept<Name extends KeptEvent["event"]> = Extract<KeptEvent, { event: Name }>;

export interface LabState {
  link: "connecting" | "live" | "lost";
  greeting?: Greeting;
  hooks: Update["hooks"];
  /** Oldest first. */
  calls: CallRow[];
  events: Partial<Record<KeptEvent["event"], KeptEvent[]>>;
}

const NONE: never[] = [];
const listeners = new Set<() => void>();

export let state: LabState = { link: "connecting", hooks: [], calls: [], events: {} };

export function setState(change: Partial<LabState>): void {
  state = { ...state, ...change };
  for (const listener of listeners) listener();
}

/** What an update does not touch stays the same value, so that views of it need not draw again. */
export function applyUpdate({ calls, oldestCall, events, hooks }: Update): void {
  const kept = { ...state.events };
  for (const event of events) kept[event.event] = keepEvent(kept[event.event], event);
  setState({
    link: "live",
    events: kept,
    hooks: JSON.stringify(hooks) === JSON.stringify(state.hooks) ? state.hooks : hooks,
    calls: calls.length === 0 ? state.calls : state.calls.filter(({ id }) => id >= oldestCall).concat(calls),
  });
}

/** A part of the state. The component draws again when that part changes. */
export function useLab<Part>(select: (state: LabState) => Part): Part {
  const [part, setPart] = useState(() => select(state));
  useLayoutEffect(() => {
    const listener = (): void => setPart(() => select(state));
    listeners.add(listener);
    listener();
    return () => listeners.delete(listener);
  }, []);
  return part;
}

/** The kept events of one kind, oldest first. */
export function useEvents<Name extends KeptEvent["event"]>(name: Name): Kept<Name>[] {
  return useLab(({ events }) => events[name] ?? NONE) as Kept<Name>[];
}

export function useNewest<Name extends KeptEvent["event"]>(name: Name): Kept<Name> | undefined {
  return useEvents(name).at(-1);
}
