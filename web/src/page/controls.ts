// Binds buttons and keys to their actions, and lists the keys.

import type { Action } from "./action.js";
import { ACTIONS } from "./actions.js";
import { field, find, hasOpenDialog, isTyping, make, onSubmit } from "./dom.js";
import { EDITS } from "./edits.js";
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

/** An edit that is ready takes a key from any other action. */
const ALL_ACTIONS = { ...EDITS, ...ACTIONS };

function isReady(action: Action): boolean {
  return action.isReady?.() ?? true;
}

function nameOf(event: KeyboardEvent): string {
  const shift = event.shiftKey && /^(Arrow|Delete|Backspace)/.test(event.key) ? "Shift+" : "";
  // Some layouts make a bracket with AltGr, which Windows reports as Ctrl and Alt.
  const control = (event.ctrlKey || event.metaKey) && !event.altKey ? "Ctrl+" : "";
  const key = control && event.shiftKey ? event.key.toUpperCase() : event.key;
  return control + shift + (KEY_NAMES[key] ?? key);
}

function belongsToBrowser(event: KeyboardEvent, key: string): boolean {
  const pressesControl = ["Enter", "Space"].includes(key) && event.target instanceof HTMLButtonElement;
  const copiesSelection = key === "Ctrl+c" && getSelection()?.isCollapsed === false;
  const isBrowsersChord = event.altKey && /^(\w|Arrow.*)$/.test(event.key);
  const isCovered = hasOpenDialog() || document.querySelector(":popover-open") !== null;
  return (
    isCovered || (isTyping(event.target) && key !== "Escape") || pressesControl || copiesSelection || isBrowsersChord
  );
}

function press(event: KeyboardEvent): void {
  const key = nameOf(event);
  const action = Object.values(ALL_ACTIONS).find((each) => each.keys?.includes(key) && isReady(each));
  if (!action || belongsToBrowser(event, key)) return;
  event.preventDefault();
  if (key === "Escape") canvas.focus();
  attempt(() => action.run(key));
}

function connectButton(button: HTMLButtonElement): void {
  const action = ALL_ACTIONS[button.dataset.action ?? ""];
  if (!action) throw new Error(`no action is named ${button.dataset.action}`);
  const meaning = action.meaning ?? button.ariaLabel;
  if (meaning) button.title = action.keys ? `${meaning} (${action.keys[0]})` : meaning;
  button.addEventListener("click", (event) => {
    button.closest<HTMLElement>("[popover]")?.hidePopover();
    // After a click of the mouse, Enter and Space still run the pattern.
    if (event.detail > 0) canvas.focus();
    attempt(() => action.run(""));
  });
  if (!action.isReady) return;
  session.addEventListener("outlines", () => {
    button.disabled = !isReady(action);
  });
  button.disabled = !isReady(action);
}

function listKeys(heading: string, actions: Record<string, Action>): void {
  const list = make("dl");
  for (const { keys, meaning } of Object.values(actions)) {
    if (keys && meaning) list.append(make("dt", meaning), make("dd", ...keys.map((key) => make("kbd", key))));
  }
  find(HTMLElement, "#keys section").append(make("h3", heading), list);
}

export function connectControls(): void {
  document.addEventListener("keydown", press);
  for (const button of document.querySelectorAll<HTMLButtonElement>("[data-action]")) connectButton(button);
  listKeys("Running and viewing", ACTIONS);
  listKeys("Editing. With a selection or a piece, these come first.", EDITS);
  const goForm = find(HTMLFormElement, "#go-form");
  const generation = field(goForm, "generation");
  generation.addEventListener("mousedown", (event) => {
    if (document.activeElement === generation) return;
    // The browser would put the caret where the click is. A second click does that.
    event.preventDefault();
    generation.focus();
    generation.select();
  });
  onSubmit(goForm, () =>
    attempt(async () => {
      dismiss();
      await session.call("goTo", generation.value);
      canvas.focus();
    }),
  );
}
