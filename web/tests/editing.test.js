// Edits in time, and the user's rule files. A glider has 5 cells and a block 4.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { eventually, file, inRepository, visit } from "./visit.js";

function block(right, down) {
  return [0, 1].flatMap((x) => [0, 1].map((y) => [right + x, down + y]));
}

/** Every cell of state 1 dies. */
function ruleFile(name, rest = "") {
  const table = "@TABLE\nn_states:4\nneighborhood:Moore\nsymmetries:none\n1,0,0,0,0,0,0,0,0,0\n";
  return file(`${name}.rule`, `@RULE ${name}\n${table}${rest}`);
}

visit("every edit is replayed, after a reload too", async (person) => {
  await person.type("bo$2bo$3o!");
  await person.reaches(10n, 5n);
  await person.draw(...block(-8, 0));
  await person.reaches(20n, 9n);
  await person.draw(...block(-8, -6));
  await person.reaches(30n, 13n);
  await person.reaches(15n, 9n);
  await person.shows({ message: "Running on replays a later edit, from generation 20." });
  await person.reload();
  await person.shows({ generation: 15n, population: 9n });
  await person.reaches(9n, 5n);
  await person.press("Space");
  await person.shows({ generation: 10n, population: 9n });
  await person.reaches(1000n, 13n);

  await person.reaches(15n, 9n);
  await person.draw([8, -6]);
  await person.shows({ message: /drops a later edit/, population: 10n });
  await person.reaches(30n, 9n);
  await person.press("z", "z");
  await person.reaches(30n, 13n);

  await person.click("Reset");
  await person.menu("Drop later edits");
  await person.reaches(30n, 5n);
});

visit("a change of rule is replayed, and Reset says that it is left behind", async (person) => {
  await person.type("2o$2o!");
  await person.reaches(10n, 4n);
  await person.changeRule("B3/S");
  await person.reaches(20n, 0n);
  await person.reaches(10n, 4n);
  await person.shows({ rule: "B3/S" });
  await person.click("Reset");
  await person.shows({ rule: "B3/S23", message: /The rule is B3\/S23 again.*from generation 10/ });
  await person.reaches(11n, 0n);
});

visit("resets that change nothing leave the undo history alone", async (person) => {
  await person.type("o!");
  await person.draw([2, 0]);
  await person.shows({ population: 2n });
  await person.press(...Array(15).fill("r"), "z");
  await person.shows({ title: "Pasted text", population: 1n });
});

visit("a file that failed waits only for its own rule, and only until other work is done", async (person) => {
  const needy = file("needy.rle", "x = 1, y = 1, rule = Needed\nA!");
  await person.choose(needy);
  await person.shows({ message: /no Needed.rule/ });
  await person.choose(ruleFile("Other"));
  await person.shows({ message: /^Added Other/ });
  await person.pick("glider");
  await person.choose(ruleFile("Needed"));
  await person.shows({ message: /^Added Needed/, title: "glider" });
});

visit("the user's rule outlasts a bundled one of its name, and a file of colours", async (person, page) => {
  await person.choose(ruleFile("WireWorld"));
  await person.shows({ message: /^Added WireWorld/ });
  await person.click("Patterns");
  await page.getByRole("button", { name: "WireWorld clock" }).click();
  await person.shows({ rule: "WireWorld" });
  await person.reaches(100n, 28n);
  await person.choose(file("WireWorld.rule", "@RULE WireWorld\n@COLORS\n1 1 2 3\n"));
  await person.shows({ message: /^Added WireWorld/ });
  await person.type("x = 1, y = 1, rule = WireWorld\nA!");
  await eventually(() => person.colours(1, 1, 1), [["010203"]]);
  await person.reaches(1n, 0n);
});

visit("a rule that came within a link serves for an empty field and a soup", async (person, page) => {
  const rule = await readFile(inRepository("patterns/WireWorld.rule"), "utf8");
  await person.type(`x = 1, y = 1, rule = WireWorld\nC!\n${rule}`);
  await person.shows({ rule: "WireWorld" });
  const link = await person.link();
  await person.pick("glider");
  await page.goto(link);
  await person.shows({ rule: "WireWorld", population: 1n });
  await person.soup(8, 1);
  await person.shows({ rule: "WireWorld" });
  await person.menu("Start empty");
  await person.shows({ title: "Untitled", rule: "WireWorld", population: 0n });
  await person.changeRule("WireWorld:T50,50");
  await person.shows({ rule: "WireWorld:T50,50" });
});

visit("the palette has the rule's colours, and a state that the next rule lacks becomes 1", async (person) => {
  await person.type("x = 1, y = 1, rule = WireWorld\nA!");
  await person.click("State to draw");
  const swatch = person.button("State 3").locator("i");
  assert.equal(await swatch.evaluate((colour) => getComputedStyle(colour).backgroundColor), "rgb(230, 150, 40)");
  await person.click("State 3");
  await person.draw([1, 0]);
  await eventually(() => person.colours(24, 3, 1), [["101420", "5abeff", "e69628"]]);

  await person.changeRule("Life");
  await person.shows({ rule: "B3/S23", population: 2n, message: /no states above 1.*Undo takes that back/ });
  await person.draw([-1, 0]);
  await person.sees(["OOO"]);
  await person.press("z", "z");
  await person.shows({ rule: "WireWorld", population: 2n });
});

visit("History marks are drawn and cleared", async (person) => {
  await person.type("x = 5, y = 1, rule = LifeHistory\nC3.B!");
  await person.click("State to draw");
  await person.click("State 4: marked, dead");
  await person.draw([0, 0]);
  await person.menu("Copy RLE");
  await eventually(() => person.clipboard(), /\nC.D.B!/);
  await person.select([1, -1], [3, 1]);
  await person.edit("Clear marks");
  await person.shows({ population: 2n });
  await person.click("Deselect");
  await person.edit("Clear marks");
  await person.menu("Copy RLE");
  await eventually(() => person.clipboard(), /\nA!/);
});

visit("a copy of a rule file goes by its @RULE line, and a broken one is refused", async (person) => {
  await person.choose({ ...ruleFile("Needed"), name: "Needed (1).rule" });
  await person.shows({ message: /^Added Needed\./ });
  await person.type("x = 1, y = 1, rule = Needed\nA!");
  await person.shows({ rule: "Needed" });

  await person.choose({ ...ruleFile("Life"), name: "Mine.rule" });
  await person.shows({ message: /^Added Mine\./ });
  await person.type("x = 2, y = 2, rule = Life\n2o$2o!");
  await person.reaches(1n, 4n);

  await person.choose(ruleFile("Broken", "1,2,3\n"));
  await person.shows({ message: /^Broken.rule: line 7/ });
  await person.choose(file("Notes.rule", "@RULE Notes\nOnly words.\n"));
  await person.shows({ message: /^Notes.rule: this is no rule/ });
});

visit(
  "a white state shows in the light theme",
  async (person) => {
    await person.choose([file("a.rle", "x = 1, y = 1, rule = Snow\nA!"), ruleFile("Snow", "@COLORS\n1 255 255 255\n")]);
    await person.shows({ rule: "Snow" });
    await person.isDrawn();
    const [[background, cell]] = await person.colours(24, 3, 1);
    assert.ok(cell === "ffffff" && Buffer.from(background, "hex")[0] < 200, background);
  },
  { colorScheme: "light" },
);
