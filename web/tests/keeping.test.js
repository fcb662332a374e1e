// The list of works: two tabs, a reload, a database that refuses, and what an earlier release kept.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { ADDRESS, eventually, IN_WORKERS, inRepository, visit } from "./visit.js";

const GUN = "Gosper glider gun";

async function mine(person, name = "Mine") {
  await person.type(`#N ${name}\nx = 3, y = 1\n3o!`);
  await person.draw([0, 4], [1, 4], [0, 5], [1, 5]);
  await person.shows({ title: name, population: 7n });
}

/** Runs a script in the engine's worker before its own, from the next load on. */
async function beforeEngine(page, script) {
  await page.context().unrouteAll();
  await page.context().route("**/worker/main.js", async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: `${script};\n${await response.text()}` });
  });
}

function inEngine(page, script) {
  return page
    .workers()
    .findLast((worker) => worker.url().endsWith("main.js"))
    .evaluate(script);
}

function refuseWrites() {
  self.put ??= IDBObjectStore.prototype.put;
  IDBObjectStore.prototype.put = () => {
    throw new DOMException("the disk is full", "QuotaExceededError");
  };
}

function allowWrites() {
  IDBObjectStore.prototype.put = self.put;
}

function warnsOnLeaving(page) {
  return page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));
}

visit("each tab has its own work, and a link opens as a new one", async (first, page) => {
  await mine(first);
  await first.isKept();
  const second = await first.newTab();
  await second.shows({ title: GUN });
  await second.reaches(300n, 86n);
  const link = await second.link();
  await second.reload();
  await second.shows({ title: GUN, generation: 300n });

  await page.bringToFront();
  await first.reload();
  await first.shows({ title: "Mine", population: 7n });
  await page.goto(link);
  await first.shows({ title: GUN, generation: 300n });
  await first.lists([GUN, GUN, "Mine"]);
  await first.reopen("Mine");
  await first.shows({ title: "Mine", generation: 0n, population: 7n });

  await second.page.bringToFront();
  await second.reopen("Mine");
  await second.shows({ title: "Mine (copy)", message: /Another tab has “Mine”/, population: 7n });
  await second.draw([-4, -4]);
  await second.isKept();
  await page.bringToFront();
  await first.reload();
  await first.shows({ title: "Mine", population: 7n });
});

visit("where tabs cannot tell which work is whose, the later writer goes on with a copy", async (first, page) => {
  await beforeEngine(page, "delete WorkerNavigator.prototype.locks");
  await mine(first);
  await first.reload();
  const second = await first.newTab();
  await second.draw([-4, -4]);
  await second.shows({ title: "Mine", population: 8n });
  await second.isKept();

  await page.bringToFront();
  await first.draw([4, -4], [5, -4]);
  await first.shows({ title: "Mine (copy)", population: 9n });
  await first.reload();
  await first.shows({ title: "Mine (copy)", population: 9n });
  await first.reopen("Mine");
  await first.shows({ title: "Mine", population: 8n });
});

visit("works are reopened with their own view and history, renamed and deleted", async (person, page) => {
  await mine(person);
  await person.press("8");
  await person.shows({ scale: "1:8" });
  await person.pick("pulsar");
  await person.click("Undo");
  await person.shows({ title: "Mine", scale: "1:8", population: 7n });
  await person.click("Redo");
  await person.shows({ title: "pulsar", scale: "1:24" });
  await person.reopen("Mine");
  await person.click("Undo");
  await person.shows({ title: "Mine", scale: "1:8", population: 6n });

  await person.menu("Kept works…");
  for (const [name, newName] of [
    ["Mine", "<b>Ours</b>"],
    ["pulsar", "Star"],
  ]) {
    await person.click(`Rename ${name}`);
    await page.getByLabel("Name", { exact: true }).fill(newName);
    await person.press("Enter");
    await person.button(`Rename ${newName}`).waitFor();
  }
  await person.press("Escape");
  await person.reload();
  await person.shows({ title: "<b>Ours</b>", scale: "1:8", population: 6n });
  await person.lists(["<b>Ours</b>", "Star"]);

  page.on("dialog", (question) => question.accept());
  await person.menu("Kept works…");
  await person.click("Delete <b>Ours</b>");
  await person.shows({ title: GUN });
  await person.press("Escape");
  await person.reload();
  await person.shows({ title: "Star", population: 48n });
  await person.lists(["Star"]);
});

visit(
  "a database that refuses is reported each time, and nothing is lost",
  async (person, page) => {
    await mine(person);
    await person.isKept();
    assert.equal(await warnsOnLeaving(page), false);
    await inEngine(page, refuseWrites);
    for (const cell of [
      [-4, -4],
      [4, -4],
    ]) {
      await person.draw(cell);
      await person.shows({ message: /“Mine” is not kept.*the disk is full/, kept: "Not kept" });
      await person.click("Dismiss");
    }
    assert.equal(await warnsOnLeaving(page), true);

    const others = ["pulsar", "acorn", "glider", "beacon", "toad"];
    for (const name of others) await person.pick(name);
    await inEngine(page, allowWrites);
    await person.shows({ kept: "Kept", message: /^\s*$/ });
    await person.reload();
    await person.lists(["Mine", ...others]);
    await person.reopen("Mine");
    await person.shows({ title: "Mine", population: 9n });
  },
  IN_WORKERS,
);

visit("work that cannot be read once is not written over", async (person, page) => {
  await mine(person);
  await person.isKept();
  for (const method of ["IDBObjectStore.prototype.get", "IDBFactory.prototype.open"]) {
    const once = `const real = ${method}; ${method} = () => { ${method} = real; throw new DOMException("busy"); }`;
    await beforeEngine(page, once);
    await page.reload();
    await person.shows({ title: GUN, message: /could not be brought back.*busy/ });
    await person.lists(["Mine"]);
  }
  await page.context().unrouteAll();
  await page.reload();
  await person.shows({ title: "Mine", population: 7n });
});

visit(
  "a database that the browser has closed or cleared is opened again",
  async (person, page) => {
    const noteConnection = `const begin = IDBDatabase.prototype.transaction;
    IDBDatabase.prototype.transaction = function (...values) { self.opened = this; return begin.apply(this, values); }`;
    await beforeEngine(page, noteConnection);
    await mine(person);
    await person.reload();
    await person.shows({ title: "Mine" });
    await inEngine(page, () => self.opened.close());
    await person.draw([-4, -4]);
    await person.shows({ population: 8n });
    await person.isKept();

    const browser = await page.context().newCDPSession(page);
    await browser.send("Storage.clearDataForOrigin", { origin: new URL(ADDRESS).origin, storageTypes: "indexeddb" });
    const count = () => page.evaluate(async () => (await indexedDB.databases()).length);
    await eventually(count, 1);
    await person.reload();
    await person.shows({ title: "Mine", population: 8n });
  },
  IN_WORKERS,
);

visit("the one work that format version 2 kept becomes the first of the list", async (person, page) => {
  const rule = await readFile(inRepository("patterns/WireWorld.rule"), "utf8");
  const header = (generation) => `[M2] (macrolife 0.1.0)\n#R B3/S23\n#G ${generation}\n`;
  // A block, then three cells in a row at generation 10, and the present one generation later.
  const texts = { start: `${header(0)}**$**$\n`, base: `${header(10)}$***$\n`, now: `${header(11)}.*$.*$.*$\n` };
  await page.evaluate(
    async ({ texts, rule }) => {
      const bytes = (text) => new TextEncoder().encode(text);
      const patterns = Object.fromEntries(Object.entries(texts).map(([key, text]) => [key, bytes(text)]));
      const opening = indexedDB.open("macrolife");
      await new Promise((resolve) => opening.addEventListener("success", resolve));
      const records = opening.result.transaction("work", "readwrite").objectStore("work");
      const ruleFiles = [{ name: "Wires.rule", bytes: bytes(rule) }];
      records.put({ about: { title: "Old", comments: ["Old words"] }, ...patterns, ruleFiles }, "work");
      records.put({ x: 0n, y: 0n, scale: 5, width: 1, height: 1, theme: "dark" }, "view");
      await new Promise((resolve) => records.transaction.addEventListener("complete", resolve));
    },
    { texts, rule },
  );
  for (let visits = 0; visits < 2; visits++) {
    await person.reload();
    await person.shows({ title: "Old", generation: 11n, population: 3n, scale: "1:8" });
  }
  await person.lists(["Old"]);
  await person.reaches(5n, 4n);
  await person.reaches(12n, 3n);
  await person.changeRule("Wires");
  await person.shows({ rule: "Wires" });
  await person.click("Analyse");
  await person.click("Comments");
  await person.shows({ answer: "Old words" });
});
