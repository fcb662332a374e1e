// Light and dark. The system's choice holds until the user makes one.

import type { View } from "../shared/view.js";
import { session } from "./session.js";
import { recall, remember } from "./storage.js";

const KEY = "macrolife-theme";

function apply(theme: View["theme"]): void {
  document.documentElement.dataset.theme = theme;
  session.view = { ...session.view, theme };
}

export function toggleTheme(): void {
  apply(session.view.theme === "dark" ? "light" : "dark");
  remember("localStorage", KEY, session.view.theme);
}

export function connectTheme(): void {
  const system = matchMedia("(prefers-color-scheme: light)");
  const choose = () => {
    const chosen = recall("localStorage", KEY);
    apply((chosen ? chosen === "light" : system.matches) ? "light" : "dark");
  };
  system.addEventListener("change", choose);
  choose();
}
