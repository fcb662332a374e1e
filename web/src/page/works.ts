// The list of kept works, and whether the present state is among them.

import { brief } from "../shared/integers.js";
import type { Keeping, Listed } from "../shared/protocol.js";
import { button, find, make, onSubmit, setText } from "./dom.js";
import { dismiss, messageOf } from "./messages.js";
import { canvas } from "./screen.js";
import { session } from "./session.js";

const LABELS: Record<Keeping, string> = { kept: "Kept", keeping: "Keeping…", playing: "Keeping…", failed: "Not kept" };
const DATES = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

const dialog = find(HTMLDialogElement, "#works");
const error = find(HTMLElement, ".error", dialog);

/** Does something to a work, and shows the list as it then is, with the cause of any failure. */
async function change(work: () => Promise<unknown>): Promise<void> {
  const failure = await work().then(() => undefined, messageOf);
  await list(failure);
}

async function reopen({ id }: Listed): Promise<void> {
  dismiss();
  await session.call("reopenWork", id);
  dialog.close();
  canvas.focus();
}

function askForName({ id, name }: Listed, row: HTMLElement): void {
  const input = Object.assign(make("input"), { value: name, required: true, pattern: ".*\\S.*", ariaLabel: "Name" });
  const form = make("form", input, make("button", "Save"));
  onSubmit(form, () => change(() => session.call("renameWork", id, input.value.trim())));
  row.replaceChildren(form);
  input.focus();
  input.select();
}

function askToDelete({ id, name }: Listed): void {
  if (confirm(`Delete “${name}” for good?`)) change(() => session.call("deleteWork", id));
}

function details({ generation, rule, usedAt, isKept, isPresent }: Listed): HTMLElement {
  const age = generation === undefined ? undefined : `generation ${brief(generation)}`;
  const isLost = !isKept && session.keeping === "failed";
  const facts = [isPresent && "in this tab", isLost && "not kept", rule, age, DATES.format(usedAt)];
  return Object.assign(make("span", facts.filter(Boolean).join(", ")), { className: isLost ? "error" : "quiet" });
}

function rowOf(work: Listed): HTMLElement {
  const row = make("li");
  const rename = button(() => askForName(work, row), "Rename");
  const remove = button(() => askToDelete(work), "Delete");
  rename.ariaLabel = `Rename ${work.name}`;
  remove.ariaLabel = `Delete ${work.name}`;
  row.append(
    button(() => change(() => reopen(work)), make("span", work.name), " ", details(work)),
    rename,
    remove,
  );
  return row;
}

async function list(earlierFailure?: string): Promise<void> {
  const { works, failure } = await session.call("listWorks");
  error.textContent = earlierFailure ?? failure ?? "";
  const rows = works.length > 0 ? works.map(rowOf) : [make("li", "Nothing is kept yet.")];
  find(HTMLElement, "ul", dialog).replaceChildren(...rows);
}

export async function showWorks(): Promise<void> {
  await list();
  dialog.showModal();
}

export function connectWorks(): void {
  session.addEventListener("keeping", () => {
    const sign = find(HTMLElement, "#kept");
    setText(sign, LABELS[session.keeping]);
    sign.classList.toggle("error", session.keeping === "failed");
    document.body.dataset.kept = String(session.keeping === "kept");
  });
  addEventListener("beforeunload", (event) => {
    if (session.keeping === "keeping" || session.keeping === "failed") event.preventDefault();
  });
}
