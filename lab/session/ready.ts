import type { Lab } from "./lab.js";

/** Emits `ready` once hooks are in effect: now, or after the save that mends code which never loaded. */
export function announceReady(lab: Lab, dashboard: string | null): void {
  const { events, kubeconfig, url, workspace } = lab;
  const announce = (): void =>
    events.emit({
      event: "ready",
      kubeconfig,
      url,
      dashboard,
      hooks: workspace.hooks,
      ms: performance.now(),
    });
  if (workspace.hooks.length > 0) announce();
  else {
    if (dashboard) events.emit({ event: "notice", message: `The dashboard is at ${dashboard}` });
    const unsubscribe = events.subscribe(({ event }) => {
      if (event !== "reload" || workspace.hooks.length === 0) return;
      unsubscribe();
      announce();
    });
  }
}
