// The page's forms and buttons, beside what any viewer needs of the document.

import { find } from "../viewer/dom.js";

export * from "../viewer/dom.js";

export function field(within: ParentNode, name: string): HTMLInputElement {
  return find(HTMLInputElement, `[name=${name}]`, within);
}

export function buttonFor(action: string): HTMLButtonElement {
  return find(HTMLButtonElement, `[data-action=${action}]`);
}

export function isTyping(target: EventTarget | null): boolean {
  return target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement;
}

export function hasOpenDialog(): boolean {
  return document.querySelector("dialog[open]") !== null;
}

export function onSubmit(form: HTMLFormElement, submit: () => void): void {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
}
