// Serves web/dist as a plain static host does, and uses the page in Chromium as a person does.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const DIST = new URL("../dist/", import.meta.url);
// The page must work from a folder, and with no type for WebAssembly.
const FOLDER = "/some/folder/";
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };
const PATIENCE = 60_000;

export const COLOURS = { dark: { alive: "eaf6ff", dead: "0d1220" }, light: { alive: "16213e", dead: "ffffff" } };

export function file(name, contents) {
  return { name, mimeType: "application/octet-stream", buffer: Buffer.from(contents) };
}

export function inRepository(path) {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

const server = createServer(async (request, response) => {
  const path = new URL(request.url, "http://localhost").pathname.slice(FOLDER.length) || "index.html";
  const contents = await readFile(new URL(path, DIST)).catch(() => undefined);
  response.writeHead(contents ? 200 : 404, { "Content-Type": TYPES[extname(path)] ?? "application/octet-stream" });
  response.end(contents);
});
await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
export const ADDRESS = `http://127.0.0.1:${server.address().port}${FOLDER}`;
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--disable-gpu", "--disable-quic"],
});
after(async () => {
  await browser.close();
  server.close();
});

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

class Visit {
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

  async choose(files) {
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
    await this.page.getByLabel("Side, in cells").fill(String(side));
    await this.page.getByLabel("Seed").fill(String(seed));
    await this.submit("Make");
    await this.shows({ title: `Soup ${seed}` });
  }

  async download(item) {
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

  /** Toggles cells, counted from the one in the middle, at the scale of a small pattern. */
  async draw(...cells) {
    await this.isDrawn();
    await this.click("Draw");
    for (const [right, down] of cells) await this.page.mouse.click(500 + 24 * right, 350 + 24 * down);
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

  /** Waits for these cells, drawn with O and dots, around the middle of the canvas. */
  async sees(rows, { side = 24, offset = 0, theme = "dark" } = {}) {
    const symbols = { [COLOURS[theme].alive]: "O", [COLOURS[theme].dead]: "." };
    const read = async () => {
      const colours = await this.colours(side, rows[0].length, rows.length, offset);
      return colours.map((row) => row.map((colour) => symbols[colour] ?? "?").join(""));
    };
    await eventually(read, rows);
  }
}

/** A test in a browser that has never seen the page. Nothing may throw, or be fetched from elsewhere. */
export function visit(name, use, { query = "", ...settings } = {}) {
  test(name, async () => {
    const defaults = { viewport: { width: 1000, height: 700 }, colorScheme: "dark", reducedMotion: "reduce" };
    const context = await browser.newContext({
      ...defaults,
      permissions: ["clipboard-read", "clipboard-write"],
      ...settings,
    });
    const faults = [];
    context.on("weberror", (fault) => faults.push(fault.error()));
    context.on(
      "request",
      (request) => request.url().replace("blob:", "").startsWith(new URL(ADDRESS).origin) || faults.push(request.url()),
    );
    try {
      const page = await context.newPage();
      await page.goto(ADDRESS + query);
      const person = new Visit(page);
      await person.shows({ title: "Gosper glider gun", rule: "B3/S23" });
      await use(person, page);
      assert.deepEqual(faults, []);
    } finally {
      await context.close();
    }
  });
}
