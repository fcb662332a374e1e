// The list of patterns that come with the page.

import type { Source } from "../shared/protocol.js";
import { FormDialog } from "./dialogs.js";
import { button, field, find, make } from "./dom.js";
import { float } from "./pasting.js";
import { session } from "./session.js";

type Purpose = "open" | "insert";

/** They come first, each with what it is. */
const FEATURED = new Map([
  ["Gosper glider gun", "the first gun"],
  ["acorn", "7 cells, 5,206 generations"],
  ["Max", "fills the plane"],
  ["puffer train", "leaves a messy trail"],
  ["space rake", "flies and fires"],
  ["Sir Robin", "moves like a knight"],
  ["2-engine Cordership", "a c/12 spaceship"],
  ["pulsar", "period 3"],
  ["Lidka", "settles after 29,053"],
  ["WireWorld clock", "a rule table"],
]);
/** Those that are not built into the engine. Each has its rule within it. */
const IN_FILES = new Map([["WireWorld clock", "wireworld-clock.rle"]]);

const dialog = new FormDialog("picker", () => take(matches()[0] ?? search.value));
const search = field(dialog.element, "search");
const heading = find(HTMLElement, "h2", dialog.element);
let names = [...FEATURED.keys()];
let purpose: Purpose = "open";

async function sourceOf(name: string): Promise<Source> {
  const file = IN_FILES.get(name);
  if (!file) return { kind: "name", name };
  const response = await fetch(`patterns/${file}`);
  if (!response.ok) throw new Error(`${file} could not be fetched: ${response.status} ${response.statusText}`);
  return { kind: "file", name: file, bytes: new Uint8Array(await response.arrayBuffer()) };
}

async function take(name: string): Promise<void> {
  const source = await sourceOf(name);
  await (purpose === "open" ? session.open({ source }) : float(source));
}

function plain(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

/** Those with the fewest other letters come first. */
function matches(): string[] {
  const wanted = plain(search.value);
  const found = names.filter((name) => plain(name).includes(wanted));
  return wanted ? found.sort((one, other) => plain(one).length - plain(other).length) : found;
}

function entry(name: string): HTMLElement {
  const remark = make("span", FEATURED.get(name) ?? "");
  remark.className = "quiet";
  const choose = () => dialog.finish(() => take(name));
  return make("li", button(choose, make("span", name), " ", remark));
}

/** Where no name has the letters, it suggests others. */
async function list(): Promise<void> {
  const typed = search.value;
  let rows = matches().map(entry);
  if (rows.length === 0) {
    const alike = await session.call("namesLike", typed);
    rows = [make("li", `No name has these letters.${alike.length > 0 ? " Did you mean:" : ""}`), ...alike.map(entry)];
  }
  if (search.value === typed) find(HTMLElement, "ul", dialog.element).replaceChildren(...rows);
}

export async function showPicker(wanted: Purpose): Promise<void> {
  purpose = wanted;
  heading.textContent = purpose === "open" ? "Patterns" : "Insert a pattern";
  search.oninput = list;
  const builtIn = await session.call("names");
  names = [...new Set([...FEATURED.keys(), ...builtIn.sort(new Intl.Collator("en", { numeric: true }).compare)])];
  dialog.show({ search: "" });
  await list();
}
