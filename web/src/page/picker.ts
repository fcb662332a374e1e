// The list of patterns that come with the page.

import { FormDialog } from "./dialogs.js";
import { field, find, make } from "./dom.js";
import { session } from "./session.js";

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
/** Those that are not built into the engine. */
const IN_FILES = new Map([["WireWorld clock", { pattern: "wireworld-clock.rle", rule: "WireWorld.rule" }]]);

const dialog = new FormDialog("picker", () => open(matches()[0] ?? search.value));
const search = field(dialog.element, "search");
let names = [...FEATURED.keys()];

async function bundled(name: string): Promise<{ name: string; bytes: Uint8Array }> {
  const response = await fetch(`patterns/${name}`);
  if (!response.ok) throw new Error(`${name} could not be fetched: ${response.status} ${response.statusText}`);
  return { name, bytes: new Uint8Array(await response.arrayBuffer()) };
}

/** For a name that is not known, the library suggests others. */
async function open(name: string): Promise<void> {
  const files = IN_FILES.get(name);
  if (!files) return session.open({ source: { kind: "name", name } });
  const [pattern, rule] = await Promise.all([bundled(files.pattern), bundled(files.rule)]);
  await session.open({ source: { kind: "file", ...pattern }, bundled: [rule] });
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
  const button = make("button", make("span", name), " ", remark);
  button.addEventListener("click", () => dialog.finish(() => open(name)));
  return make("li", button);
}

function list(): void {
  const entries = matches().map(entry);
  const none = make("li", "No name has these letters. Press Enter for names like it.");
  find(HTMLElement, "ul", dialog.element).replaceChildren(...(entries.length > 0 ? entries : [none]));
}

export async function showPicker(): Promise<void> {
  search.oninput = list;
  const builtIn = await session.call("names");
  names = [...new Set([...FEATURED.keys(), ...builtIn.sort(new Intl.Collator("en", { numeric: true }).compare)])];
  dialog.show({ search: "" });
  list();
}
