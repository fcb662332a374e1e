// A site that embeds the element from another origin, and forbids all that it need not allow.

import { serve } from "./browser.js";

const files = new Map();
const POLICY =
  "default-src http://127.0.0.1:*; script-src http://127.0.0.1:* 'wasm-unsafe-eval'; worker-src blob: http://127.0.0.1:*";
const HOST = await serve((path) => files.get(path), { "Content-Security-Policy": POLICY });

export const CORS = { "Access-Control-Allow-Origin": "*" };

/** Opens a document with this script and body, beside these files. */
export async function openHost(page, script, body, beside = {}) {
  const head = `<!doctype html><meta charset="utf-8"><script type="module" src="${script}"></script>`;
  for (const [name, contents] of Object.entries({ "index.html": head + body, ...beside })) files.set(name, contents);
  await page.goto(HOST);
}

export function generationOf(element) {
  return element.locator(".generation").innerText();
}
