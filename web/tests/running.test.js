// Playing, stepping and jumping. The gun's population at a multiple of 30 is 36 and 5 for each period. Other figures
// are the Life Lexicon's, or Golly's.

import assert from "node:assert/strict";
import { eventually, visit } from "./visit.js";

const gunPopulation = (generation) => 36n + (5n * generation) / 30n;

visit(
  "it starts on something alive, and pauses",
  async (person, page) => {
    await eventually(
      () => person.number("generation"),
      (generation) => generation > 5n,
    );
    await person.click("Pause");
    await person.button("Play").waitFor();
    const paused = await person.number("generation");
    await page.waitForTimeout(300);
    assert.equal(await person.number("generation"), paused);
    await person.click("Next generation");
    await person.shows({ generation: paused + 1n });
    await person.click("Reset");
    await person.shows({ generation: 0n, population: 36n });
  },
  { reducedMotion: "no-preference" },
);

visit("it goes to any generation, forwards and back", async (person) => {
  for (const [typed, generation] of [
    ["3e12", 3n * 10n ** 12n],
    ["3,000", 3000n],
    ["30^100", 30n ** 100n],
  ]) {
    await person.goTo(typed);
    await person.shows({ generation, population: gunPopulation(generation) });
  }
  await person.goTo("soon");
  await person.shows({ message: /`soon` is not a whole number/, generation: 30n ** 100n });
  await person.pick("R-pentomino");
  await person.goTo("2^100");
  await person.shows({ generation: 2n ** 100n, population: 116n });
  await person.goTo("2^1000");
  await person.shows({ generation: 2n ** 1000n, population: 116n });
  await person.goTo("2^2000");
  await person.shows({ message: /more than 1024 levels/, population: 116n });
  await person.page.getByLabel("Go to generation").click();
  await person.press("7", "Enter");
  await person.shows({ generation: 7n });
});

visit("Golly's keys step, play and change the speed", async (person) => {
  await person.press("Space", "Space");
  await person.shows({ generation: 2n });
  await person.press("r", "+", "+", "+", "+", "=", "-");
  await person.shows({ speed: "Step 8", generation: 0n });
  await person.press("n");
  await person.shows({ generation: 8n });
  await person.press("d", "Enter");
  await eventually(
    () => person.number("generation"),
    (generation) => generation > 4000n,
  );
  await person.press("Enter");
  await person.shows({ speed: /Step [\d,^]{5,}/ });
  await person.goTo("30000");
  await person.shows({ generation: 30000n, population: gunPopulation(30000n) });
});

visit("a long jump shows progress, lets the view move, and can be cancelled", async (person, page) => {
  await person.type("x = 2, y = 2, rule = B2/S\n2o$2o!");
  await person.shows({ rule: "B2/S" });
  await person.soup(64, 1);
  await person.goTo("1e6");
  await person.shows({ jump: /Going to generation 1,000,000/ });
  await eventually(
    () => page.getByRole("progressbar").evaluate((bar) => bar.value),
    (share) => share > 0.1,
  );

  await person.press("]");
  await person.isDrawn();
  await person.click("Cancel");
  await page.locator("#jump").waitFor({ state: "hidden" });
  const reached = await person.number("generation");
  const population = await person.number("population");
  assert.ok(reached > 0n && reached < 10n ** 6n && population > 0n);

  await person.click("Undo");
  await person.shows({ generation: 0n });
  await person.goTo(String(reached));
  await person.shows({ generation: reached, population });
});

visit(
  "the memory cap pauses with a message",
  async (person) => {
    await person.type("x = 2, y = 2, rule = B2/S\n2o$2o!");
    await person.shows({ rule: "B2/S" });
    await person.soup(64, 1);
    await person.goTo("1e9");
    await person.shows({ message: /^Paused: .* does not fit in the 2 MiB of memory allowed/ });
    await person.button("Play").waitFor();
    assert.ok((await person.number("generation")) > 100n && (await person.number("population")) > 10_000n);
    await person.pick("pulsar");
    await person.shows({ population: 48n });
  },
  { query: "?memory=2" },
);

visit("questions are answered", async (person, page) => {
  await person.pick("pulsar");
  await person.click("Analyse");
  await person.shows({
    answer: /Name\s+pulsar\s+Kind\s+oscillator\s+Period\s+3\s+Population\s+48 to 72\s+Heat\s+42.67/,
  });
  await person.pick("R-pentomino");
  await person.shows({ answer: /Settles at\s+1,103\s+Final population\s+116/ });
  await person.click("Census");
  await person.shows({ answer: /^8\s+block\s+6\s+glider/, caption: /generation 1,103/ });

  await person.click("Population");
  await page.getByLabel("Up to").fill("1103");
  await person.click("Plot");
  await page.getByRole("img", { name: "generation 1,103: at most 319, and then 116" }).waitFor();
  assert.equal(await page.locator("polyline").evaluate((line) => line.points.length), 1104);

  await person.pick("Gosper glider gun");
  await person.goTo("3e12");
  await person.shows({ generation: 3n * 10n ** 12n });
  await person.click("Census");
  await person.shows({ answer: /^(99,999,999,99\d|100,000,000,00\d)\s+glider/, caption: /not seen to settle/ });
});

visit("it steps back, and is scrubbed on a log scale", async (person, page) => {
  await person.pick("diehard");
  await person.reaches(130n, 0n);
  await person.click("Step back");
  await person.shows({ generation: 129n, population: 2n });
  await page.getByLabel("Timeline").fill("0");
  await person.shows({ generation: 0n, population: 7n });
  await person.click("Undo");
  await person.shows({ generation: 130n });

  await person.pick("Gosper glider gun");
  await person.reaches(3n * 10n ** 12n + 3n, gunPopulation(3n * 10n ** 12n) + 12n);
  await person.press(",", ",", ",");
  await person.shows({ generation: 3n * 10n ** 12n, population: gunPopulation(3n * 10n ** 12n) });
  // Halfway is the square root, which is 1,732,051.
  await page.getByLabel("Timeline").fill("500");
  await person.shows({ generation: /^1,7\d\d,\d\d\d$/ });
  await page.getByLabel("Timeline").fill("1000");
  await person.shows({ generation: 3n * 10n ** 12n + 3n });
});

visit("going back leaves out an edit that came later, and keeps one that came before", async (person) => {
  await person.type("bo$2bo$3o!");
  await person.reaches(500n, 5n);
  await person.press(",");
  await person.shows({ generation: 499n });
  await person.reaches(400n, 5n);
  await person.draw([0, 0], [1, 0], [0, 1], [1, 1]);
  await person.reaches(600n, 9n);
  await person.reaches(499n, 9n);
  await person.reaches(399n, 5n);
});

visit("it runs until the pattern settles, or until the selection changes", async (person) => {
  await person.pick("R-pentomino");
  await person.edit("Run until it settles");
  await person.shows({ generation: 1103n, population: 116n, message: "It settles at generation 1,103." });
  await person.pick("pulsar");
  await person.edit("Run until it settles");
  await person.shows({ message: "It has settled, with period 3." });

  // The glider's lowest row is 2 at first, and one lower from generations 1, 5, 9 and so on.
  await person.type("bo$2bo$3o!");
  await person.select([-3, 6], [12, 7]);
  await person.edit("Run until this changes");
  await person.shows({ generation: 17n, message: "The selection changes at generation 17." });
  await person.select([-8, -8], [-5, -5]);
  await person.press("u");
  await person.shows({ message: /^The selection does not change in the next 1e15/, generation: 17n });
});
