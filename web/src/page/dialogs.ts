// The dialogs that have a form. One whose work fails stays open, with the cause.

import { field, find, onSubmit } from "./dom.js";
import { makeLink } from "./link.js";
import { messageOf } from "./messages.js";
import { openText, sourceOfText } from "./opening.js";
import { float } from "./pasting.js";
import { copyText } from "./saving.js";
import { canvas } from "./screen.js";
import { session } from "./session.js";

/** A new soup's seed is below this, so that it is easy to note. */
const SEEDS = 1_000_000;

export class FormDialog {
  readonly element: HTMLDialogElement;
  readonly #error: HTMLElement;

  constructor(id: string, submit: (form: HTMLFormElement) => Promise<unknown>) {
    this.element = find(HTMLDialogElement, `#${id}`);
    this.#error = find(HTMLElement, ".error", this.element);
    const form = find(HTMLFormElement, "form", this.element);
    onSubmit(form, () => this.finish(() => submit(form)));
  }

  show(values: Record<string, string> = {}): void {
    this.#error.textContent = "";
    for (const [name, value] of Object.entries(values)) field(this.element, name).value = value;
    this.element.showModal();
    if (document.activeElement instanceof HTMLInputElement) document.activeElement.select();
  }

  async finish(work: () => Promise<unknown>): Promise<void> {
    try {
      await work();
      this.element.close();
      canvas.focus();
    } catch (error) {
      this.#error.textContent = messageOf(error);
    }
  }
}

const pasted = find(HTMLTextAreaElement, "#paste textarea");
const paste = new FormDialog("paste", () => openText(pasted.value));

const soup = new FormDialog("soup", (form) => {
  const side = field(form, "side").valueAsNumber;
  const density = field(form, "density").valueAsNumber / 100;
  return session.open({ source: { kind: "soup", side, density, seed: field(form, "seed").value } });
});

const rule = new FormDialog("rule-dialog", (form) => session.call("setRule", field(form, "rule").value));

const share = new FormDialog("share", (form) => copyText(Promise.resolve(field(form, "link").value), "link"));

export function askForText(): void {
  paste.show();
}

export function askForSoup(): void {
  soup.show({ seed: String(Math.floor(Math.random() * SEEDS)) });
}

export function askForRule(): void {
  rule.show({ rule: session.status?.rule ?? "" });
}

export async function offerLink(): Promise<void> {
  share.show({ link: await makeLink() });
}

export function connectDialogs(): void {
  find(HTMLElement, "#insert-text").addEventListener("click", () => {
    if (pasted.reportValidity()) paste.finish(() => float(sourceOfText(pasted.value)));
  });
  for (const dialog of document.querySelectorAll("dialog")) {
    find(HTMLElement, "[data-closes]", dialog).addEventListener("click", () => dialog.close());
  }
}
