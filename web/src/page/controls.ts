// Binds buttons and keys to their actions, and lists the keys.

import { ACTIONS } from "./actions.js";
import { field, find, hasOpenDialog, isTyping, make, onSubmit } from "./dom.js";
import { attempt, dismiss } from "./messages.js";
import { canvas } from "./screen.js";
import { session } from "./session.js";

const KEY_NAMES: Record<string, string> = {
  " ": "Space",
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
};

const menu = find(HTMLElement, "#file-menu");

function nameOf(event: KeyboardEvent): string {
  const shift = event.shiftKey && event.key.startsWith("Arrow") ? "Shift+" : "";
  // Some layouts make a bracket with AltGr, which Windows reports as Ctrl and Alt.
  const control = (event.ctrlKey || event.metaKey) && !event.altKey ? "Ctrl+" : "";
  const key = control && event.shiftKey ? event.key.toUpperCase() : event.key;
  return control + shift + (KEY_NAMES[key] ?? key);
}

function belongsToBrowser(event: KeyboardEvent, key: string): boolean {
  const pressesControl = ["Enter", "Space"].includes(key) && event.target instanceof HTMLButtonElement;
  const copiesSelection = key === "Ctrl+c" && getSelection()?.isCollapsed === false;
  const isBrowsersChord = event.altKey && /^(\w|Arrow.*)$/.test(event.key);
  const isCovered = hasOpenDialog() || menu.matches(":popover-open");
  return (
    isCovered || (isTyping(event.target) && key !== "Escape") || pressesControl || copiesSelection || isBrowsersChord
  );
}

function press(event: KeyboardEvent): void {
  const key = nameOf(event);
  const action = Object.values(ACTIONS).find(({ keys }) => keys?.includes(key));
  if (!action || belongsToBrowser(event, key)) return;
  event.preventDefault();
  if (key === "Escape") canvas.focus();
  attempt(() => action.run(key));
}

function connectButton(button: HTMLElement): void {
  const action = ACTIONS[button.dataset.action ?? ""];
  if (!action) throw new Error(`no action is named ${button.dataset.action}`);
  const meaning = action.meaning ?? button.ariaLabel;
  if (meaning) button.title = action.keys ? `${meaning} (${action.keys[0]})` : meaning;
  button.addEventListener("click", (event) => {
    if (menu.contains(button)) menu.hidePopover();
    // After a click of the mouse, Enter and Space still run the pattern.
    if (event.detail > 0) canvas.focus();
    attempt(() => action.run(""));
  });
}

export function connectControls(): void {
  document.addEventListener("keydown", press);
  for (const button of document.querySelectorAll<HTMLElement>("[data-action]")) connectButton(button);
  for (const { keys, meaning } of Object.values(ACTIONS)) {
    if (!keys || !meaning) continue;
    find(HTMLElement, "#keys dl").append(make("dt", meaning), make("dd", ...keys.map((key) => make("kbd", key))));
  }
  const goForm = find(HTMLFormElement, "#go-form");
  onSubmit(goForm, () =>
    attempt(async () => {
      dismiss();
      await session.call("goTo", field(goForm, "generation").value);
      canvas.focus();
    }),
  );
}
