// Opening, saving, sharing and reloading.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { gzipSync } from "node:zlib";
import { ADDRESS, COLOURS, eventually, file, IN_WORKERS, inRepository, visit } from "./visit.js";

visit("patterns are picked, or found by name", async (person, page) => {
  await person.click("Patterns");
  await page.getByRole("button", { name: "WireWorld clock" }).click();
  await person.shows({ rule: "WireWorld", population: 28n });
  await person.pick("pentadecathlon");
  await person.shows({ rule: "B3/S23", population: 12n });
  await person.click("Patterns");
  await page.getByLabel("Search by name").fill("pulsr");
  await person.press("Enter");
  await person.shows({
    picker: /no pattern is named `pulsr`; did you mean the pattern named `pulsar`/,
    population: 12n,
  });
  await person.submit("pulsar period 3");
  await person.shows({ population: 48n });
});

visit("a file is chosen, dropped or pasted", async (person, page) => {
  await person.choose(file("acorn.rle.gz", gzipSync(await readFile(inRepository("patterns/acorn.rle")))));
  await person.shows({ title: "acorn", population: 7n });

  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(["OO\nOO\n"], "dropped.cells"));
    return transfer;
  });
  await page.dispatchEvent("#field", "drop", { dataTransfer });
  await person.shows({ title: "dropped.cells", population: 4n });

  await person.paste("1000");
  await person.shows({ message: /“1000” does not look like a pattern/, population: 4n });
  const link = await person.link();
  await person.paste("xq4_6frc");
  await person.click("Open alone");
  await person.shows({ title: "Pasted text", population: 12n });
  await person.paste(link);
  await person.shows({ title: "Shared pattern", population: 4n });
});

visit("the text of a spreadsheet's cells is preferred to their picture", async (person, page) => {
  await person.menu("Start empty");
  await page.evaluate(() => {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File(["\x89PNG"], "image.png", { type: "image/png" }));
    clipboardData.setData("text/plain", "1\t1\t0\r\n0\t1\t0\r\n");
    document.body.dispatchEvent(Object.assign(new Event("paste", { bubbles: true }), { clipboardData }));
  });
  await person.click("Put down");
  await person.shows({ population: 3n });
});

visit("a zip file of several patterns offers a choice", async (person) => {
  await person.choose(inRepository("tests/data/two-patterns.zip"));
  await person.shows({ archive: /block.rle\s+ships\/glider.rle/ });
  await person.submit("ships/glider.rle");
  await person.shows({ title: "ships/glider.rle", population: 5n });
});

visit("a seed out of range is refused in plain words", async (person, page) => {
  await person.menu("Make a soup…");
  await page.getByLabel("Seed").fill("1e30");
  await person.click("Make");
  await person.shows({ soup: /a seed is a whole number from 0 to 18446744073709551615/ });
});

visit("a rule file may come with its pattern or after it", async (person) => {
  const [clock, rule] = ["wireworld-clock.rle", "WireWorld.rule"].map((name) => inRepository(`patterns/${name}`));
  await person.choose(clock);
  await person.shows({ rule: "WireWorld", population: 28n });
  await person.choose(file("b.rle", (await readFile(clock, "utf8")).replace("= WireWorld", "= Circuit")));
  await person.shows({ message: /no Circuit.rule came with it/, rule: "WireWorld" });
  await person.choose(file("Circuit.rule", await readFile(rule)));
  await person.shows({ rule: "Circuit", population: 28n });
  await person.goTo("1e12");
  await person.shows({ generation: 10n ** 12n });
  await person.reload();
  await person.shows({ rule: "Circuit", generation: 10n ** 12n, population: 28n });

  await person.choose([file("a.rle", "x = 1, y = 1, rule = Wires\nA!"), file("Wires.rule", await readFile(rule))]);
  await person.shows({ rule: "Wires", population: 1n });
});

visit("a bad file leaves the pattern alone, and names and comments stay text", async (person, page) => {
  await person.choose(file("cut.rle", "x = 3, y = 3\nbo$2bo$3"));
  await person.shows({ message: /^cut.rle: line 2, column \d+: /, title: "Gosper glider gun", population: 36n });

  const markup = "<b>bold</b><img src=x>";
  await person.choose(file("a.rle", `#N ${markup}\n#C ${markup} too\nx = 1, y = 1\no!`));
  await person.click("Analyse");
  await person.click("Comments");
  await person.shows({ title: markup, answer: `${markup}\n${markup} too` });
  assert.equal(await page.locator("b, img").count(), 0);
});

visit("a pattern is saved as RLE, macrocell and PNG, and copied", async (person, page) => {
  await person.type("#N My glider\nx = 3, y = 3\nbo$2bo$3o!");
  await person.goTo("4e9");
  await person.shows({ generation: 4n * 10n ** 9n });
  await person.click("Fit");
  await person.sees([".O.", "..O", "OOO"]);

  const rle = await person.download("Save RLE");
  assert.equal(rle.name, "My-glider.rle");
  assert.match(String(rle.bytes), /Pos=1000000000,1000000000 Gen=4000000000[\s\S]*\nbo\$2bo\$3o!/);
  await person.menu("Copy RLE");
  await person.shows({ message: "Copied the RLE." });
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), String(rle.bytes));

  const png = await person.download("Save PNG");
  const colourAt = async ([bytes, x, y]) => {
    const context = new OffscreenCanvas(1, 1).getContext("2d");
    context.drawImage(await createImageBitmap(new Blob([Uint8Array.from(bytes)])), -x, -y);
    return [...context.getImageData(0, 0, 1, 1).data.slice(0, 3)];
  };
  assert.deepEqual(await page.evaluate(colourAt, [[...png.bytes], 500, 374]), [
    ...Buffer.from(COLOURS.dark.alive, "hex"),
  ]);

  const macrocell = await person.download("Save macrocell");
  await person.menu("Start empty");
  await person.shows({ population: 0n });
  await person.choose(file(macrocell.name, macrocell.bytes));
  await person.shows({ title: "My glider", generation: 4n * 10n ** 9n, population: 5n });
});

visit("a link holds the pattern, its generation and the view", async (person, page) => {
  await person.goTo("3e20");
  await person.press("8", "ArrowRight");
  await person.shows({ generation: 3n * 10n ** 20n, scale: "1:8" });
  const link = await person.link();
  await person.shows({ population: 5n * 10n ** 19n + 36n });
  await person.isDrawn();
  const seen = await person.colours(8, 60, 20);

  await person.soup(1024, 1);
  await person.menu("Share a link…");
  await person.shows({ message: /does not fit in a link/ });

  await page.goto("about:blank");
  await page.goto(link);
  await person.shows({ generation: 3n * 10n ** 20n, population: 5n * 10n ** 19n + 36n, scale: "1:8" });
  await eventually(() => person.colours(8, 60, 20), seen);
  assert.equal(page.url(), ADDRESS);

  await page.goto(link.slice(0, -40));
  await person.shows({ message: /damaged|Shared pattern: /, generation: 3n * 10n ** 20n });
  await page.goto(`${link}!`);
  await person.shows({ message: "The link is damaged: its pattern has been cut short or changed" });
});

visit("a reload brings back the cells, the view and the start", async (person) => {
  await person.type("obo!");
  await person.sees(["O.O"]);
  await person.press("x", "Space", "8");
  await person.sees([".O.", ".O.", ".O."], { side: 8 });
  await person.reload();
  await person.shows({ generation: 1n, population: 3n, scale: "1:8" });
  await person.sees([".O.", ".O.", ".O."], { side: 8 });
  await person.click("Reset");
  await person.sees(["...", "OOO", "..."], { side: 8 });
});

visit(
  "an engine that fails is started again from what was kept",
  async (person, page) => {
    await person.goTo("3000");
    await person.shows({ generation: 3000n });
    await person.isKept();
    await page.workers()[0].evaluate(() => self.postMessage({ crash: "out of memory" }));
    await person.shows({ message: /failed, and was started again .*: out of memory/ });
    await person.goTo("6000");
    await person.shows({ generation: 6000n, population: 1036n });
    await person.click("Undo");
    await person.shows({ generation: 3000n, population: 536n });
  },
  IN_WORKERS,
);
