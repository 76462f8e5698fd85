import { useEffect, useState } from "preact/hooks";

export type Theme = "light" | "dark";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const changes = new EventTarget();

/** Follows the system unless the user chose the other one. */
export function applyTheme(): void {
  const chosen = localStorage.getItem("theme");
  document.documentElement.dataset.theme = chosen ?? systemTheme();
  changes.dispatchEvent(new Event("change"));
  systemIsDark.onchange = applyTheme;
}

export function chooseTheme(theme: Theme): void {
  if (theme === systemTheme()) localStorage.removeItem("theme");
  else localStorage.setItem("theme", theme);
  applyTheme();
}

export function useTheme(): Theme {
  const read = (): Theme => (document.documentElement.dataset.theme === "dark" ? "dark" : "light");
  const [theme, setTheme] = useState(read);
  useEffect(() => {
    const follow = (): void => setTheme(read());
    changes.addEventListener("change", follow);
    return () => changes.removeEventListener("change", follow);
  }, []);
  return theme;
}

function systemTheme(): Theme {
  return systemIsDark.matches ? "dark" : "light";
}
