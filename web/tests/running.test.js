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
    (share) => share > 0,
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
