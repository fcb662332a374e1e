// Uses the page as a person does.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { DIST, inBrowser, isFirefox, PATIENCE, serveFolder } from "./browser.js";

export const COLOURS = { dark: { alive: "eaf6ff", dead: "0d1220" }, light: { alive: "16213e", dead: "ffffff" } };
export const PHONE = {
  viewport: { width: 360, height: 700 },
  hasTouch: true,
  isMobile: true,
  deviceScaleFactor: 2,
  needsChromium: "to emulate touch",
};
export const IN_WORKERS = { needsChromium: "to run scripts in workers" };
export const ADDRESS = await serveFolder(DIST);

export function file(name, contents) {
  return { name, mimeType: "application/octet-stream", buffer: Buffer.from(contents) };
}

export function inRepository(path) {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

/** Waits until `read` gives a value that equals, matches or satisfies `expected`, and returns it. */
export async function eventually(read, expected) {
  const check = (value) => {
    if (expected instanceof RegExp) assert.match(value, expected);
    else if (typeof expected === "function") assert.ok(expected(value), `${value} fails ${expected}`);
    else assert.deepEqual(value, expected);
    return value;
  };
  for (const deadline = Date.now() + PATIENCE; Date.now() < deadline; await sleep(25)) {
    try {
      return check(await read());
    } catch (error) {
      if (!(error instanceof assert.AssertionError)) throw error;
    }
  }
  return check(await read());
}

export class Visit {
  constructor(page) {
    this.page = page;
  }

  text(id) {
    return this.page.locator(`#${id}`).innerText();
  }

  async number(id) {
    return BigInt((await this.text(id)).replaceAll(",", ""));
  }

  /** Waits for the elements with these ids to read so. */
  async shows(expected) {
    for (const [id, value] of Object.entries(expected)) {
      await eventually(() => (typeof value === "bigint" ? this.number(id) : this.text(id)), value);
    }
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  click(name) {
    return this.button(name).click();
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  async menu(item) {
    await this.click("File");
    await this.click(item);
  }

  async edit(item) {
    await this.click("Edit");
    await this.click(item);
  }

  /** Presses a dialog's button, and waits for that to close it. */
  async submit(name) {
    await this.click(name);
    await this.page.locator("dialog[open]").waitFor({ state: "detached" });
  }

  async pick(name) {
    await this.click("Patterns");
    await this.page.getByLabel("Search by name").fill(name);
    await this.press("Enter");
    await this.page.locator("#picker").waitFor({ state: "hidden" });
    await this.shows({ title: new RegExp(`^${name}$`, "i"), generation: 0n });
  }

  async type(text) {
    await this.menu("Paste text…");
    await this.page.locator("textarea").fill(text);
    await this.submit("Open");
  }

  /** Firefox's driver tells of a file chooser only now and then. */
  async choose(files) {
    if (isFirefox) return this.page.locator("#files").setInputFiles(files);
    const chooser = this.page.waitForEvent("filechooser");
    await this.menu("Open a file…");
    await (await chooser).setFiles(files);
  }

  async goTo(generation) {
    await this.page.getByLabel("Go to generation").fill(generation);
    await this.click("Go");
  }

  async soup(side, seed) {
    await this.menu("Make a soup…");
    await this.press("Control+a", ...String(side));
    await this.page.getByLabel("Seed").fill(String(seed));
    await this.submit("Make");
    await this.shows({ title: `Soup ${seed}` });
  }

  /** Firefox's driver tells of no download, so the file is taken from the link that would start one. */
  async #caughtDownload(item) {
    await this.page.evaluate(() => {
      const blobs = [];
      URL.createObjectURL = (blob) => `blob:${blobs.push(blob)}`;
      self.download = new Promise((resolve) => {
        HTMLAnchorElement.prototype.click = async function () {
          resolve([this.download, [...(await blobs.at(-1).bytes())]]);
        };
      });
    });
    await this.menu(item);
    const [name, bytes] = await this.page.evaluate(() => self.download);
    return { name, bytes: Buffer.from(bytes) };
  }

  async download(item) {
    if (isFirefox) return this.#caughtDownload(item);
    const started = this.page.waitForEvent("download");
    await this.menu(item);
    const download = await started;
    return { name: download.suggestedFilename(), bytes: await readFile(await download.path()) };
  }

  isDrawn() {
    return eventually(() => this.page.locator("#field").getAttribute("aria-busy"), "false");
  }

  async isKept() {
    await this.isDrawn();
    await eventually(() => this.page.locator("body").getAttribute("data-kept"), "true");
  }

  /** Another tab of the same browser. */
  async newTab(address = ADDRESS) {
    const page = await this.page.context().newPage();
    await page.goto(address);
    const person = new Visit(page);
    await person.shows({ generation: /\d/ });
    return person;
  }

  async changeRule(rule) {
    await this.page.locator("#rule").click();
    await this.page.getByLabel("New rule").fill(rule);
    await this.submit("Change");
  }

  /** The pixel of a cell that is counted from the one in the middle, at the scale of a small pattern. */
  async pixel([right, down]) {
    await this.isDrawn();
    const { width, height } = await this.page.locator("#field").boundingBox();
    return [Math.round(width / 2 + 24 * right), Math.round(height / 2 + 24 * down)];
  }

  async drag(from, to) {
    await this.page.mouse.move(...(await this.pixel(from)));
    await this.page.mouse.down();
    await this.page.mouse.move(...(await this.pixel(to)), { steps: 3 });
    await this.page.mouse.up();
  }

  async select(from, to) {
    await this.click("Select");
    await this.drag(from, to);
    await this.page.locator("#selection").waitFor();
  }

  /** Returns what puts fingers on these pixels, moves them there, or with none lifts them. */
  async fingers() {
    const screen = await this.page.context().newCDPSession(this.page);
    return (type, ...pixels) =>
      screen.send("Input.dispatchTouchEvent", { type, touchPoints: pixels.map(([x, y], id) => ({ x, y, id })) });
  }

  clipboard() {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  async paste(text) {
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await this.press("Control+v");
  }

  /** Waits for a floating piece to come, or to go. */
  hasPiece(isThere = true) {
    return this.page.locator("#piece").waitFor({ state: isThere ? "visible" : "hidden" });
  }

  /** Toggles cells. */
  async draw(...cells) {
    await this.isDrawn();
    await this.click("Draw");
    for (const cell of cells) await this.page.mouse.click(...(await this.pixel(cell)));
  }

  async reaches(generation, population) {
    await this.goTo(String(generation));
    await this.shows({ generation, population });
  }

  async link() {
    await this.menu("Share a link…");
    await this.button("Copy").waitFor();
    const link = await this.page.getByLabel("Link", { exact: true }).inputValue();
    await this.press("Escape");
    return link;
  }

  /** Waits for the list of works to have these names. */
  async lists(names) {
    const read = async () => {
      await this.page.locator("#kept").click();
      await this.page.locator("#works").waitFor();
      const listed = await this.page.locator("#works li span:first-child").allInnerTexts();
      await this.press("Escape");
      return listed.sort();
    };
    await eventually(read, names.toSorted());
  }

  async reopen(name) {
    await this.menu("Kept works…");
    await this.page.locator("#works").getByText(name, { exact: true }).click();
    await this.page.locator("#works").waitFor({ state: "hidden" });
  }

  async reload() {
    await this.isKept();
    await this.page.reload();
  }

  /** The colours of the canvas, in rows, at pixels this far apart around its middle. */
  colours(spacing, columns, rows, offset = 0) {
    const read = (canvas, [spacing, columns, rows, offset]) => {
      const colour = (x, y) => canvas.getContext("2d").getImageData(x, y, 1, 1).data.slice(0, 3);
      const places = (count, length) =>
        Array.from({ length: count }, (_, at) => (length >> 1) + offset + spacing * (at - (count >> 1)));
      const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
      return places(rows, canvas.height).map((y) => places(columns, canvas.width).map((x) => hex(colour(x, y))));
    };
    return this.page.locator("#field").evaluate(read, [spacing, columns, rows, offset]);
  }

  /** Waits for these cells, drawn with O and dots and a floating one with +, around the middle of the canvas. */
  async sees(rows, { side = 24, offset = 0, theme = "dark" } = {}) {
    const symbols = { [COLOURS[theme].alive]: "O", [COLOURS[theme].dead]: ".", f4d07f: "+" };
    const read = async () => {
      const colours = await this.colours(side, rows[0].length, rows.length, offset);
      return colours.map((row) => row.map((colour) => symbols[colour] ?? "?").join(""));
    };
    await eventually(read, rows);
  }
}

export function visit(name, use, { query = "", ...settings } = {}) {
  const arrive = async (page) => {
    await page.goto(ADDRESS + query);
    const person = new Visit(page);
    await person.shows({ title: "Gosper glider gun", rule: "B3/S23" });
    await use(person, page);
  };
  inBrowser(name, arrive, settings);
}
