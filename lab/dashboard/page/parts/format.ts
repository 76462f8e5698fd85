const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const TENTHS = new Intl.NumberFormat("en", { minimumFractionDigits: 1, maximumFractionDigits: 1 });
const CLOCK = new Intl.DateTimeFormat("en", { timeStyle: "medium", hourCycle: "h23" });

export function milliseconds(ms: number): string {
  return `${(ms < 10 ? TENTHS : WHOLE).format(ms)} ms`;
}

export function clock(time: string | number): string {
  return CLOCK.format(new Date(time));
}

export function qualifiedName({ namespace, name }: { namespace?: string; name?: string }): string {
  return [namespace, name].filter(Boolean).join("/");
}

export function fileName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** A test for lower-case text that holds every word of a search. */
export function searchFor(query: string): (text: string) => boolean {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return (text) => words.every((word) => text.includes(word));
}
