export interface Progress {
  update(text: string): void;
  stop(): void;
}

/** A line on stderr that appears once a run takes long: rewritten in a terminal, and rare in a log. */
export function showProgress(): Progress {
  const { isTTY } = process.stderr;
  const clear = isTTY ? "\r\x1b[K" : "";
  const everyMs = isTTY ? 100 : 5000;
  let dueAt = performance.now() + (isTTY ? 500 : everyMs);
  let isShown = false;
  return {
    update(text) {
      if (performance.now() < dueAt) return;
      dueAt = performance.now() + everyMs;
      isShown = true;
      process.stderr.write(`${clear}Checking: ${text}${isTTY ? "" : "\n"}`);
    },
    stop() {
      if (isShown) process.stderr.write(clear);
      isShown = false;
    },
  };
}
