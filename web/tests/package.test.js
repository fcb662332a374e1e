// What `npm pack` gives, in an empty project.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { inBrowser, serveFolder } from "./browser.js";
import { CORS, generationOf, openHost } from "./host.js";
import { eventually, inRepository } from "./visit.js";

const project = mkdtempSync(join(tmpdir(), "macrolife-"));
after(() => rmSync(project, { recursive: true }));

function run(program, ...values) {
  return execFileSync(program, values, { cwd: project, encoding: "utf8" }).trim();
}

writeFileSync(join(project, "package.json"), '{ "private": true, "type": "module" }');
// The page has been built already.
const packed = run("npm", "pack", "--silent", "--ignore-scripts", inRepository("web"));
run("npm", "install", "--offline", "--no-audit", "--no-fund", `./${packed}`);

test("the bindings run under Node.js", () => {
  const program = `import { readFileSync } from "node:fs";
    import { initSync, Pattern, Universe } from "macrolife";
    initSync({ module: readFileSync(new URL(import.meta.resolve("macrolife/engine.wasm"))) });
    const life = new Universe(Pattern.named("acorn"));
    life.advanceTo(5206);
    console.log(String(life.population));`;
  writeFileSync(join(project, "run.js"), program);
  assert.equal(run(process.execPath, "run.js"), "633");
});

test("the bindings and the element have types", () => {
  const program = `import { Pattern } from "macrolife";
    import "macrolife/element";
    export const counts: (bigint | undefined)[] = [new Pattern().population, document.createElement("macro-life").generation];
    // @ts-expect-error
    document.createElement("macro-life").fly();`;
  writeFileSync(join(project, "typed.ts"), program);
  const flags = ["--noEmit", "--strict", "--module", "nodenext", "--lib", "esnext,dom"];
  assert.equal(run(inRepository("web/node_modules/.bin/tsc"), ...flags, "typed.ts"), "");
});

inBrowser("the element works from where it is installed", async (page) => {
  const site = await serveFolder(pathToFileURL(`${project}/`), CORS);
  await openHost(page, `${site}node_modules/macrolife/dist/macro-life.js`, "<macro-life>3o!</macro-life>");
  await eventually(() => generationOf(page.locator("macro-life")), "0");
});
