// Serves files as a plain static host does, and runs tests in Chromium, or in Firefox through WebDriver BiDi.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";
import { after, test } from "node:test";
import { chromium, firefox } from "playwright-core";

export const DIST = new URL("../dist/", import.meta.url);
export const PATIENCE = Number(process.env.PATIENCE ?? 60_000);
// All must work from a folder, and with no type for WebAssembly.
const FOLDER = "/some/folder/";
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

export const isFirefox = process.env.TEST_BROWSER === "firefox";
const browser = await (isFirefox
  ? firefox.launch({
      channel: "moz-firefox",
      executablePath: process.env.FIREFOX,
      firefoxUserPrefs: { "dom.events.testing.asyncClipboard": true },
    })
  : chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu", "--disable-quic"] }));
const servers = [];
const origins = [];
after(async () => {
  await browser.close();
  for (const server of servers) server.close();
});

/** Returns the address of a site of its own. `read` gives the contents of a path within that, or nothing. */
export async function serve(read, headers = {}) {
  const server = createServer(async (request, response) => {
    const path = new URL(request.url, "http://localhost").pathname.slice(FOLDER.length) || "index.html";
    const contents = await read(path);
    const type = TYPES[extname(path)] ?? "application/octet-stream";
    response.writeHead(contents ? 200 : 404, { "Content-Type": type, ...headers });
    response.end(contents);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  servers.push(server);
  origins.push(`http://127.0.0.1:${server.address().port}`);
  return origins.at(-1) + FOLDER;
}

export function serveFolder(folder, headers, onRequest = () => {}) {
  const read = (path) => {
    onRequest(path);
    return readFile(new URL(path, folder)).catch(() => undefined);
  };
  return serve(read, headers);
}

/** Firefox cannot be told a user's preferences for one context. */
function answerMediaQueries({ colorScheme, reducedMotion }) {
  const answers = {
    "(prefers-color-scheme: light)": colorScheme === "light",
    "(prefers-reduced-motion: reduce)": reducedMotion === "reduce",
  };
  const ask = window.matchMedia.bind(window);
  window.matchMedia = (query) => ask(query in answers ? (answers[query] ? "all" : "not all") : query);
}

/** A test in a browser that has seen nothing yet. Nothing may throw, or be fetched from elsewhere. */
export function inBrowser(name, use, { needsChromium, ...settings } = {}) {
  test(name, { skip: isFirefox && needsChromium && `it needs Chromium ${needsChromium}` }, async () => {
    const wanted = {
      viewport: { width: 1000, height: 700 },
      colorScheme: "dark",
      reducedMotion: "reduce",
      permissions: isFirefox ? [] : ["clipboard-read", "clipboard-write"],
      ...settings,
    };
    const context = await browser.newContext(wanted);
    context.setDefaultTimeout(PATIENCE);
    if (isFirefox) await context.addInitScript(answerMediaQueries, wanted);
    const faults = [];
    const isOurs = (address) => origins.includes(new URL(address).origin);
    context.on("weberror", (fault) => faults.push(fault.error()));
    context.on("request", (request) => isOurs(request.url()) || faults.push(request.url()));
    try {
      await use(await context.newPage());
      assert.deepEqual(faults, []);
    } finally {
      await context.close();
    }
  });
}
