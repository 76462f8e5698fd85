/** Such as `1 file` or `2,000 files`. */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  // Intl would add more to start-up than a small command takes.
  return `${String(count).replace(/\B(?=(\d{3})+$)/g, ",")} ${count === 1 ? noun : plural}`;
}
