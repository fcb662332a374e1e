// The one message that the user is shown.

import { find } from "./dom.js";

const BRIEF_MILLISECONDS = 4000;

const card = find(HTMLElement, "#message");
const text = find(HTMLElement, "p", card);
let timer: number | undefined;
let onLeave: (() => void) | undefined;

export function dismiss(): void {
  tell("");
}

/** It stays until it is dismissed or replaced. `leave` hears of that, unless the next message has it too. */
export function tell(message: string, isError = false, leave?: () => void): void {
  if (leave !== onLeave) onLeave?.();
  onLeave = leave;
  clearTimeout(timer);
  card.hidden = message === "";
  text.textContent = message;
  text.classList.toggle("error", isError);
}

export function retract(message: string): void {
  if (text.textContent === message) dismiss();
}

export function mention(message: string): void {
  tell(message);
  timer = setTimeout(dismiss, BRIEF_MILLISECONDS);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Does something for the user, and tells them if it fails. */
export async function attempt(work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (error) {
    tell(messageOf(error), true);
  }
}

find(HTMLElement, "button", card).addEventListener("click", dismiss);
