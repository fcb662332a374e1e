// Finding and making elements. Text only ever goes in as text.

export function find<Found extends Element>(
  kind: new () => Found,
  selector: string,
  within: ParentNode = document,
): Found {
  const found = within.querySelector(selector);
  if (!(found instanceof kind)) throw new Error(`the page has no ${selector}`);
  return found;
}

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

export function field(within: ParentNode, name: string): HTMLInputElement {
  return find(HTMLInputElement, `[name=${name}]`, within);
}

export function buttonFor(action: string): HTMLButtonElement {
  return find(HTMLButtonElement, `[data-action=${action}]`);
}

/** Leaves a selection alone, if the text is the same. */
export function setText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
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
