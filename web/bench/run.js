// Runs a pattern in the WebAssembly module, and prints its population and the seconds. `benches/race.py` calls it.
//
//     node web/bench/run.js FILE GENERATION [MILLISECONDS IN A SLICE]

import { readFile } from "node:fs/promises";
import { initSync, Pattern, Universe } from "../dist/engine/macrolife.js";

const [file, generation, slice] = process.argv.slice(2);
if (!file || !generation) throw new Error("give a file and a generation");

const started = performance.now();
initSync({ module: await readFile(new URL("../dist/engine/macrolife_bg.wasm", import.meta.url)) });
const life = new Universe(Pattern.read(await readFile(file)));
if (slice) {
  while (!life.advanceTowards(generation, Number(slice)));
} else {
  life.advanceTo(generation);
}
console.log(`${life.population} ${(performance.now() - started) / 1000}`);
