// Times what the page's worker does with a large pattern: the parts of a frame, and edits of its upper half.
//
//     node web/bench/frames.js FILE

import { readFile } from "node:fs/promises";
import { initSync, Pattern } from "../dist/engine/macrolife.js";
import { FIRST_VIEW, fitted } from "../dist/shared/view.js";
import { BUILDING } from "../dist/worker/building.js";
import { Editor } from "../dist/worker/editor.js";
import { pictureOf } from "../dist/worker/picture.js";
import { firstMoment } from "../dist/worker/timeline.js";

const FRAMES = 41;
const EDITS = 5;
const SIZE = { width: 1280, height: 800 };

/** Does the parts in turn, and prints the median milliseconds of each. */
function time(turns, parts) {
  const times = Object.entries(parts).map(([name, part]) => ({ name, part, all: [] }));
  for (let turn = 0; turn < turns; turn++) {
    for (const { part, all } of times) {
      const started = performance.now();
      part();
      all.push(performance.now() - started);
    }
  }
  const median = (all) => all.sort((one, other) => one - other)[turns >> 1];
  console.log(times.map(({ name, all }) => `${name} ${median(all).toFixed(1)}`).join(", "));
}

const [file] = process.argv.slice(2);
if (!file) throw new Error("give a file");
initSync({ module: await readFile(new URL("../dist/engine/macrolife_bg.wasm", import.meta.url)) });
const editor = new Editor(firstMoment(Pattern.read(await readFile(file))), {});
const { life } = editor.timeline;

editor.selection = { ...life.bounds, height: life.bounds.height / 2n };
for (const edit of ["clear", "clockwise"])
  time(EDITS, { [edit]: () => BUILDING[edit](editor), undo: () => editor.undo() });

const view = fitted({ ...FIRST_VIEW, ...SIZE }, life.subject);
for (const step of [1n, 64n]) {
  time(FRAMES, {
    [`step of ${step}`]: () => life.advanceTo(life.generation + step),
    "population and box": () => [life.population, life.subject],
    picture: () => pictureOf(life, view),
  });
}
