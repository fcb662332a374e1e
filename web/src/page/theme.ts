// Light and dark. The system's choice holds until the user makes one.

import type { View } from "../shared/view.js";
import { session } from "./session.js";

const KEY = "macrolife-theme";

/** A browser may refuse all storage, and the choice then lasts for this visit. */
function storage(): Storage | undefined {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
}

function apply(theme: View["theme"]): void {
  document.documentElement.dataset.theme = theme;
  session.view = { ...session.view, theme };
}

export function toggleTheme(): void {
  apply(session.view.theme === "dark" ? "light" : "dark");
  storage()?.setItem(KEY, session.view.theme);
}

export function connectTheme(): void {
  const system = matchMedia("(prefers-color-scheme: light)");
  const choose = () => {
    const chosen = storage()?.getItem(KEY);
    apply((chosen ? chosen === "light" : system.matches) ? "light" : "dark");
  };
  system.addEventListener("change", choose);
  choose();
}
