// Answers that must not go stale or say more than is known. Figures are the Life Lexicon's and LifeWiki's.

import assert from "node:assert/strict";
import { eventually, visit } from "./visit.js";

async function plotUpTo(person, until) {
  await person.page.getByRole("textbox", { name: "Up to" }).fill(until);
  await person.click("Plot");
}

visit("a verdict follows a stroke and a change of rule", async (person) => {
  await person.type("3o!");
  await person.click("Analyse");
  await person.shows({ answer: /blinker/, caption: /Proved on the exact cells/ });
  await person.draw([0, 0]);
  await person.shows({ answer: /Fate\s+dies out/ });
  await person.click("Undo");
  await person.shows({ answer: /blinker/ });
  await person.changeRule("B/S012");
  await person.shows({ answer: /still life/ });
});

visit("a plot sees every phase and the early peak, and says when it is sampled", async (person, page) => {
  await person.pick("beacon");
  await person.click("Analyse");
  await person.click("Population");
  await plotUpTo(person, "3000");
  await page.getByRole("img", { name: "generation 3,000: at most 8," }).waitFor();
  await person.shows({ caption: /^Every generation is counted/ });
  await plotUpTo(person, "2^40");
  await person.shows({ caption: /^Sampled after generation/ });
  const lastHeights = (line) => Array.from(line.points, ({ y }) => y).slice(-20);
  assert.equal(new Set(await page.locator("polyline").evaluate(lastHeights)).size, 2);

  await person.pick("acorn");
  await plotUpTo(person, "1e9");
  await page.getByRole("img", { name: "1,000,000,000: sampled, the highest sample is 1,057, and then 633" }).waitFor();
});

visit("Follow says what it knows, and brings a ship into an empty view", async (person) => {
  await person.pick("pulsar");
  await person.click("Follow a spaceship");
  await person.shows({ message: /^Nothing here flies as one/ });

  await person.pick("LWSS");
  await person.reaches(4000n, 9n);
  await person.click("Follow a spaceship");
  await person.shows({ message: /^Following the LWSS/ });
  await eventually(async () => (await person.colours(12, 11, 11, 4)).flat().includes("eaf6ff"), true);

  await person.pick("puffer train");
  await person.click("Follow a spaceship");
  await person.shows({ message: /^(Following the puffer|The time ran out)/ });
});

visit(
  "a search for a ship to follow can be stopped",
  async (person, page) => {
    await person.soup(512, 1);
    for (const stop of [
      () => person.press("Escape"),
      () => person.click("Follow a spaceship"),
      () => person.click("Dismiss"),
    ]) {
      await person.click("Follow a spaceship");
      await person.shows({ message: /^Looking for a spaceship/ });
      await eventually(() => page.workers().length, 2);
      await stop();
      await page.locator("#message").waitFor({ state: "hidden" });
      await eventually(() => page.workers().length, 1);
    }
  },
  { needsChromium: "to count workers" },
);

visit("questions are about the selection, if there is one", async (person) => {
  await person.type("2o5b3o$2o$!");
  await person.click("Analyse");
  await person.click("Census");
  await person.shows({ answer: /block[\s\S]*blinker|blinker[\s\S]*block/ });
  await person.select([1.2, -2.2], [6.2, 2.2]);
  await person.shows({ answer: /^1\s+blinker\s*$/, caption: /^The selection alone/ });
  await person.click("Identify");
  await person.shows({ answer: /Name\s+blinker/, caption: /the selection alone/ });
});

for (const [width, height] of [
  [1000, 700],
  [700, 340],
  [360, 700],
]) {
  visit(
    `at ${width} by ${height}, the panel lies beside the pattern, and its plot has a height, ticks and values`,
    async (person, page) => {
      await person.pick("R-pentomino");
      await person.click("Analyse");
      assert.equal(await page.evaluate(() => document.activeElement.id), "analysis");
      await person.click("Population");
      await plotUpTo(person, "1103");
      await person.shows({ answer: /Generation 1,103: 116/, caption: /^Every generation/ });
      const [field, panel, plot] = await Promise.all(
        ["#field", "#analysis", ".plot"].map((selector) => page.locator(selector).boundingBox()),
      );
      assert.ok(field.width <= panel.x || field.height <= panel.y + 1);
      assert.ok(plot.height > 150);
      const labels = await page.locator(".plot text").allTextContents();
      for (const tick of ["100", "200", "319", "500"]) assert.ok(labels.includes(tick), `${labels}`);
      await page.locator(".plot").hover({ position: { x: 5, y: 50 } });
      await person.shows({ answer: /Generation 0: 5/ });
      await person.press("Escape");
      await page.locator("#analysis").waitFor({ state: "hidden" });
    },
    { viewport: { width, height } },
  );
}
