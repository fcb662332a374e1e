// Makes dist/macro-life.js from the compiled modules in dist/embed: one script with the element, its styles and its worker.

import { readFile, rm } from "node:fs/promises";
import { build } from "esbuild";

const COMMON = { bundle: true, format: "esm", target: "es2022", minify: true };

async function bundled(entry) {
  const { outputFiles } = await build({ ...COMMON, entryPoints: [entry], write: false });
  return outputFiles[0].text;
}

const icons = (await readFile("public/icons.svg", "utf8")).matchAll(/id="([\w-]+)"[^>]*><path d="([^"]+)"/g);
const constants = {
  WORKER_SCRIPT: await bundled("dist/embed/worker.js"),
  STYLE: await bundled("src/embed/style.css"),
  ICONS: Object.fromEntries(Array.from(icons, ([, name, path]) => [name, path])),
};
await build({
  ...COMMON,
  entryPoints: ["dist/embed/element.js"],
  outfile: "dist/macro-life.js",
  define: Object.fromEntries(Object.entries(constants).map(([name, value]) => [name, JSON.stringify(value)])),
  banner: { js: "/*! macrolife, MIT OR Apache-2.0. It includes Comlink, Copyright Google LLC, Apache-2.0. */" },
});
await rm("dist/embed", { recursive: true });
