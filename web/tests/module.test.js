// The bindings without the page, against the figures that the library's own tests use.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { initSync, Pattern, Universe } from "../dist/engine/macrolife.js";

function read(path) {
  return readFileSync(new URL(`../../${path}`, import.meta.url));
}

function table(path) {
  const [header, ...rows] = String(read(path))
    .split("\n")
    .filter(Boolean)
    .map((line) => line.split("\t"));
  return rows.map((row) => Object.fromEntries(header.map((key, at) => [key, row[at]])));
}

function isRefused(open) {
  try {
    open();
    return false;
  } catch (error) {
    return "kind" in error;
  }
}

initSync({ module: read("web/dist/engine/macrolife_bg.wasm") });

test("known objects are identified", () => {
  for (const row of table("tests/data/known_objects.tsv")) {
    const verdict = Pattern.read(read(`patterns/${row.file}`)).identify(600_000);
    const figures = [verdict.kind, verdict.period, verdict.lifespan, verdict.apgcode].map(
      (figure) => `${figure ?? ""}`,
    );
    assert.deepEqual(figures, [row.kind, row.period, row.lifespan, row.apgcode ?? ""], row.name);
  }
});

for (const folder of ["tests/data/cases", "tests/data/rule-cases"]) {
  test(`the files in ${folder} give Golly's populations`, () => {
    const names = readdirSync(new URL(`../../${folder}`, import.meta.url)).filter((name) =>
      /\.(rule|table|tree)$/.test(name),
    );
    const ruleFiles = names.map((name) => ({ name, bytes: read(`${folder}/${name}`) }));
    for (const row of table(`${folder}/expected.tsv`)) {
      const open = () => Pattern.read(read(`${folder}/${row.file}`), { ruleFiles });
      if (row.verdict === "either" && isRefused(open)) continue;
      if (row.verdict === "refuse") {
        assert.ok(isRefused(open), row.file);
        continue;
      }
      const life = new Universe(open());
      life.advanceTo(life.generation + BigInt(row.generations));
      const found = { population: life.population, width: 0, height: 0, ...life.bounds };
      for (const key of ["population", "width", "height"].filter((key) => row[key] !== "-")) {
        assert.equal(String(found[key]), row[key], `${key} of ${row.file}`);
      }
    }
  });
}

test("the released example still runs", async (context) => {
  const [, example] = /```js\n(.*?)```/s.exec(read("tests/data/released/examples/javascript.md"));
  const engine = new URL("../dist/engine/macrolife.js", import.meta.url);
  const log = context.mock.method(console, "log", () => {});
  globalThis.requestAnimationFrame = setImmediate;
  await import(`data:text/javascript,${encodeURIComponent(example.replace("./engine/macrolife.js", engine))}`);
  assert.deepEqual(log.mock.calls[0].arguments, [166666713n]);
});

// LifeWiki's figures for the glider.
test("results have their declared keys", () => {
  const figures = { minPopulation: 5n, maxPopulation: 5n, heat: 4, mod: 2n, width: 3n, height: 3n, symmetry: "C1" };
  const motion = { period: 4n, dx: -1n, dy: -1n, speed: "c/4 diagonal" };
  const names = { kind: "spaceship", name: "glider", apgcode: "xq4_153" };
  assert.deepEqual(Pattern.named("glider").identify(), { ...names, ...motion, emits: [], leaves: [], figures });
  const objects = [{ apgcode: "xs4_33", name: "block", count: 1n, population: 4n }];
  assert.deepEqual(Pattern.named("block").census(), { objects, generation: 0n, unidentifiedCells: 0n });
});

test("numbers are exact or refused", () => {
  const life = new Universe(Pattern.named("glider"));
  assert.throws(() => life.advanceTo(2 ** 60), { kind: "invalid", message: /not an exact integer/ });
  assert.throws(() => life.set(0, 0, 2), { kind: "invalid" });
  life.advanceTo("4e100");
  assert.deepEqual(life.bounds, { left: -(10n ** 100n), top: -(10n ** 100n), width: 3n, height: 3n });
  assert.throws(() => life.advanceTo("2^5000"), { kind: "too_large" });
  assert.equal(life.population, 5n);
});

test("the page is under 1.5 MB when compressed", () => {
  const paths = readdirSync(new URL("../dist", import.meta.url), { recursive: true });
  const served = paths.filter((path) => /\.(html|css|js|svg|wasm)$/.test(path));
  const bytes = served.reduce((sum, path) => sum + gzipSync(read(`web/dist/${path}`)).length, 0);
  assert.ok(served.length > 5 && bytes < 1_500_000, `${bytes} bytes`);
});
