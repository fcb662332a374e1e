// The element <macro-life>, on another site.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { gzipSync } from "node:zlib";
import { DIST, inBrowser, serveFolder } from "./browser.js";
import { CORS, generationOf, openHost } from "./host.js";
import { COLOURS, eventually, inRepository, Visit } from "./visit.js";

const GLIDER = "x = 3, y = 3\nbo$2bo$3o!";
const MOVING = { reducedMotion: "no-preference" };

const requests = [];
const SCRIPT = `${await serveFolder(DIST, CORS, (path) => requests.push(path))}macro-life.js`;

async function embed(page, body, beside) {
  requests.length = 0;
  await openHost(page, SCRIPT, body, beside);
  return page.locator("macro-life").first();
}

function press(element, name) {
  return element.getByRole("button", { name, exact: true }).click();
}

/** Waits for these cells around the middle of the canvas. */
function sees(element, side, rows) {
  const read = (canvas, [side, rows, alive]) => {
    const at = (index, count, length) => (length >> 1) + side * (index - (count >> 1));
    const symbol = (x, y) => (canvas.getContext("2d").getImageData(x, y, 1, 1).data[0] === alive ? "O" : ".");
    const column = (row, x) => at(x, row.length, canvas.width);
    return rows.map((row, y) =>
      Array.from(row, (_, x) => symbol(column(row, x), at(y, rows.length, canvas.height))).join(""),
    );
  };
  const [alive] = Buffer.from(COLOURS.dark.alive, "hex");
  return eventually(() => element.locator("canvas").evaluate(read, [side, rows, alive]), rows);
}

inBrowser("RLE within the element is stepped, zoomed, fitted and played", async (page) => {
  const life = await embed(page, "<macro-life autoplay>\n    x = 3, y = 3<br>bo$2bo$3o!\n  </macro-life>");
  await sees(life, 24, [".O.", "..O", "OOO"]);
  assert.equal(await life.evaluate((element) => element.isPlaying), false, "less motion is wanted");
  for (let steps = 0; steps < 4; steps++) await press(life, "Step");
  await eventually(() => generationOf(life), "4");
  await sees(life, 24, ["...", "..O", "..."]);
  await press(life, "Fit");
  await press(life, "Zoom out");
  await sees(life, 16, [".O.", "..O", "OOO"]);
  await press(life, "Play");
  await eventually(() => generationOf(life), /\d\d/);
  await press(life, "Reset");
  await eventually(() => generationOf(life), "0");
});

inBrowser(
  "it obeys a LifeViewer script, whose labels stay text",
  async (page) => {
    const script = `#C It is 3" wide. [[ THEME 6 AUTOSTART ZOOM 8 X 2 Y -1 GPS 30\n#C STEP 16 STOP 40 ]]\n${GLIDER}
#C [[ COLOR LABEL 1 2 3 LABEL 3 0 8 "<b>STOP 8</b> ]]" T 100 ZOOM 1 ]]`;
    const life = await embed(page, '<macro-life src="a.rle"></macro-life>', { "a.rle": script });
    await eventually(() => generationOf(life), "40");
    await life.getByRole("button", { name: "Play" }).waitFor();
    const [label, canvas] = await Promise.all(
      [life.getByText("<b>STOP 8</b> ]]"), life.locator("canvas")].map((part) => part.boundingBox()),
    );
    const middle = ({ x, y, width, height }) => [x + width / 2, y + height / 2];
    assert.ok(middle(label).every((at, axis) => Math.abs(at - middle(canvas)[axis]) < 2));
    assert.equal(await page.locator("b").count(), 0);
    await press(life, "Reset");
    await sees(life, 8, [".......", ".......", ".O.....", "..O....", "OOO...."]);

    await life.evaluate((element) => element.setAttribute("script", "STOP OFF STEP 2 LOOP 5"));
    const seen = new Set();
    await eventually(async () => [...seen.add(await generationOf(life))].filter(Boolean).sort(), ["0", "2", "4", "5"]);
  },
  MOVING,
);

inBrowser(
  "twenty share one download and a few workers, and rest out of view",
  async (page) => {
    const countWorkers = `const Real = Worker; self.workers = 0;
      self.Worker = class extends Real { constructor(...values) { super(...values); workers++; } };`;
    await page.addInitScript(countWorkers);
    const body = `<link rel="stylesheet" href="a.css">${`<macro-life autoplay>${GLIDER}</macro-life>`.repeat(20)}<hr>`;
    const style = "macro-life { display: inline-block; width: 180px; height: 140px } hr { margin-top: 5000px }";
    const life = await embed(page, body, { "a.css": style });
    const generations = () =>
      page.locator("macro-life").evaluateAll((all) => all.map((each) => Number(each.generation)));
    await eventually(generations, (all) => all.length === 20 && all.every((generation) => generation > 3));
    assert.deepEqual(requests, ["macro-life.js", "engine/macrolife_bg.wasm"]);
    assert.ok((await page.evaluate(() => self.workers)) <= 4);

    await page.locator("hr").scrollIntoViewIfNeeded();
    const isResting = async () => {
      const before = await generations();
      await page.waitForTimeout(500);
      return String(before) === String(await generations());
    };
    await eventually(isResting, true);
    const [rested] = await generations();
    await life.scrollIntoViewIfNeeded();
    await eventually(generations, ([generation]) => generation > rested);
  },
  MOVING,
);

inBrowser("styles neither leak in nor out", async (page) => {
  const style =
    "* { color: red !important; font: italic 50px serif !important; letter-spacing: 9px } canvas, button { display: none }";
  const body = `<link rel="stylesheet" href="a.css"><footer>Ours</footer><macro-life>${GLIDER}</macro-life>`;
  const life = await embed(page, body, { "a.css": style });
  await sees(life, 24, [".O.", "..O", "OOO"]);
  const styleOf = (part) => ["color", "fontSize", "letterSpacing", "display"].map((key) => getComputedStyle(part)[key]);
  assert.deepEqual(await life.locator(".generation").evaluate(styleOf), [
    "rgb(230, 236, 248)",
    "14px",
    "normal",
    "block",
  ]);
  assert.deepEqual(await page.getByText("Ours").evaluate(styleOf), ["rgb(255, 0, 0)", "50px", "9px", "block"]);
});

inBrowser("each viewer says what is wrong with its own file, and takes rule files", async (page) => {
  const body = ['src="gone.rle"', 'src="cut.rle"', 'src="wires.rle" rules="Wires.rule"'];
  await page.setViewportSize({ width: 700, height: 1300 });
  await embed(page, body.map((attributes) => `<macro-life ${attributes}></macro-life>`).join(""), {
    "cut.rle": "x = 3, y = 3\nbo$2bo$3",
    "wires.rle": "x = 2, y = 1, rule = Wires\nAC!",
    "Wires.rule": await readFile(inRepository("patterns/WireWorld.rule")),
  });
  const [gone, cut, wires] = await page.locator("macro-life").all();
  await eventually(() => gone.locator("p").textContent(), /gone.rle could not be fetched: 404/);
  await eventually(() => cut.locator("p").textContent(), /^line 2, column/);
  await eventually(() => generationOf(wires), "0");
});

inBrowser("the full page opens at the same generation, with a pattern too large for a link too", async (page) => {
  // Blocks at places from a fixed sequence, which does not pack.
  let state = 1;
  const next = () => {
    state = (state * 48_271) % 2_147_483_647;
    return state;
  };
  const row = () => Array.from({ length: 50 }, () => `${2 + (next() % 40)}b2o`).join("");
  const blocks = Array.from({ length: 300 }, row).map((cells) => `${cells}$${cells}3$`);
  for (const [text, population] of [
    [GLIDER, 5n],
    [`x = 0, y = 0\n${blocks.join("\n")}!`, 60_000n],
  ]) {
    const life = await embed(page, '<macro-life src="a.rle.gz"></macro-life>', { "a.rle.gz": gzipSync(text) });
    await eventually(() => generationOf(life), "0");
    await press(life, "Step");
    await eventually(() => generationOf(life), "1");
    const opened = page.context().waitForEvent("page");
    await press(life, "Open in the full page");
    const tab = await opened;
    await new Visit(tab).shows({ title: "Shared pattern", generation: 1n, population });
    await tab.close();
  }
});
