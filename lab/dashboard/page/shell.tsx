import type { FunctionComponent, VNode } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { AuditView } from "./audit/audit-view.js";
import { Banners } from "./banners.js";
import { CallsView } from "./calls/calls-view.js";
import { CourseView } from "./course/course-view.js";
import { CycleView } from "./cycle/cycle-view.js";
import { FaultsView } from "./faults/faults-view.js";
import { useLab } from "./link/store.js";
import { chooseTheme, useTheme } from "./parts/theme.js";
import { TryView } from "./try/try-view.js";

const VIEWS: [name: string, view: FunctionComponent][] = [
  ["Calls", CallsView],
  ["Try", TryView],
  ["Faults", FaultsView],
  ["Cycle", CycleView],
  ["Audit", AuditView],
  ["Course", CourseView],
];
const ICON = document.querySelector<HTMLLinkElement>("link[rel=icon]")?.href;
const LINK_WORDS = { connecting: "Connecting", live: "Live", lost: "Stopped" };

export function Shell(): VNode {
  const shown = useShownView();
  const greeting = useLab((state) => state.greeting);
  const link = useLab((state) => state.link);
  const otherTheme = useTheme() === "dark" ? "light" : "dark";
  const [name, View] = VIEWS[shown] as (typeof VIEWS)[number];
  useEffect(() => {
    document.title = [name, greeting?.folder, "hooklab"].filter(Boolean).join(" · ");
  }, [name, greeting]);

  return (
    <>
      <header class="top">
        <h1>
          <img src={ICON} alt="" />
          <span>hooklab</span>
        </h1>
        <nav aria-label="Views">
          {VIEWS.map(([label], index) => (
            <a
              key={label}
              href={hashOf(label)}
              title={`Press ${index + 1}`}
              aria-current={index === shown ? "page" : undefined}
            >
              {label}
            </a>
          ))}
        </nav>
        <span class="folder">{[greeting?.folder, greeting?.context].filter(Boolean).join(" on ")}</span>
        <span class={`link ${link}`} role="status" aria-label="Connection">
          {LINK_WORDS[link]}
        </span>
        <button
          type="button"
          class="plain theme"
          title={`Use the ${otherTheme} theme`}
          aria-label={`Use the ${otherTheme} theme`}
          onClick={() => chooseTheme(otherTheme)}
        />
      </header>
      <Banners />
      {/* Each run has its own ticket, and views start afresh with it. */}
      <main aria-label={name}>{greeting && <View key={greeting.pass.ticket} />}</main>
    </>
  );
}

function hashOf(name: string): string {
  return `#${name.toLowerCase()}`;
}

function useShownView(): number {
  const [hash, setHash] = useState(location.hash);
  useLayoutEffect(() => {
    window.onhashchange = () => setHash(location.hash);
    window.onkeydown = followShortcut;
  }, []);
  const isCourse = useLab(({ events }) => events.course !== undefined);
  const wanted = hash || hashOf(isCourse ? "Course" : "Calls");
  return Math.max(
    0,
    VIEWS.findIndex(([name]) => hashOf(name) === wanted),
  );
}

function followShortcut(event: KeyboardEvent): void {
  const { key, target, ctrlKey, metaKey, altKey } = event;
  if (ctrlKey || metaKey || altKey) return;
  if (target instanceof HTMLElement && target.matches("input:not([type=checkbox]), textarea, select")) {
    if (key === "Escape") target.blur();
    return;
  }
  const view = VIEWS[Number(key) - 1];
  const field = key === "/" && document.querySelector<HTMLElement>("input[type=search], textarea");
  if (view) location.hash = hashOf(view[0]);
  if (field) field.focus();
  if (view || field) event.preventDefault();
}
