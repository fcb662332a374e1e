// The selection and the floating piece. The expected cells are worked out by hand.

import assert from "node:assert/strict";
import { eventually, PHONE, visit } from "./visit.js";

/** An L beside a lone cell, in a box of 7 by 3. */
const START = ["O.....O", "O......", "OO....."];

async function start(person) {
  await person.type("o5bo$o$2o!");
  await person.sees(START);
}

async function undoes(person, edited) {
  await person.sees(edited);
  await person.press("z");
  await person.sees(START);
  await person.press("Shift+Z");
  await person.sees(edited);
  await person.press("z");
  await person.sees(START);
}

visit("Golly's keys clear, flip and turn the selection, and each is undone", async (person) => {
  await start(person);
  await person.select([-3, -1], [-1, 1]);
  await person.shows({ size: "3 × 3" });
  for (const [key, edited] of [
    ["Delete", ["......O", ".......", "......."]],
    ["Shift+Delete", ["O......", "O......", "OO....."]],
    ["x", ["..O...O", "..O....", ".OO...."]],
    ["y", ["OO....O", "O......", "O......"]],
    [">", ["OOO...O", "O......", "......."]],
    ["<", ["......O", "..O....", "OOO...."]],
    ["Control+Space", ["......O", "O......", "OO....."]],
  ]) {
    await person.press(key);
    await undoes(person, edited);
  }
  await person.shows({ generation: 0n });
  await person.edit("Shrink to fit");
  await person.shows({ size: "2 × 3" });
  await person.press(">", ">", ">", ">");
  await person.press("a");
  await person.shows({ size: "7 × 3", population: 5n });
  await person.sees(START);
});

visit("a selection is dragged, or picked up and moved by keys, and the edit is kept", async (person) => {
  await start(person);
  await person.select([-3, -1], [-2, 1]);
  await person.drag([-3, 0], [-1, 0]);
  await undoes(person, ["..O...O", "..O....", "..OO..."]);

  await person.click("Pick up");
  await person.hasPiece();
  await person.press("ArrowRight", "ArrowRight", "ArrowRight");
  await person.sees(["O..+..O", "O..+...", "OO.++.."]);
  await person.press("Enter");
  await person.sees(["...O..O", "...O...", "...OO.."]);
  await person.reload();
  await person.sees(["...O..O", "...O...", "...OO.."]);
});

visit("cut cells go through the clipboard as RLE, and come back as a floating piece", async (person, page) => {
  await start(person);
  await person.select([-3, -1], [-2, 1]);
  await person.press("Control+x");
  await person.sees(["......O", ".......", "......."]);
  assert.match(await person.clipboard(), /x = 2, y = 3, rule = B3\/S23\no\$o\$2o!/);

  await page.mouse.move(...(await person.pixel([1, 0])));
  await person.press("Control+v");
  await person.sees(["...+..O", "...+...", "...++.."]);
  await person.press("x");
  await person.drag([1, 0], [3, 0]);
  await person.sees(["......+", "......+", ".....++"]);
  await person.shows({ population: 1n });
  await person.press("Escape");
  await person.sees(["......O", ".......", "......."]);

  await person.edit("Paste");
  await person.click("Put down");
  await person.shows({ population: 5n });
});

visit(
  "a named pattern is inserted, stepped through its phases, and replayed at its generation",
  async (person, page) => {
    await person.type("2o$2o!");
    await person.reaches(10n, 4n);
    await person.edit("Insert a pattern…");
    await page.getByLabel("Search by name").fill("beacon");
    await person.press("Enter");
    await person.hasPiece();
    await page.locator("#picker").waitFor({ state: "hidden" });
    await person.press("Shift+ArrowRight", "Space", "Enter");
    await person.hasPiece(false);
    const phases = new Set([
      await eventually(
        () => person.number("population"),
        (cells) => cells > 4n,
      ),
    ]);
    await person.press("Space");
    await person.shows({ generation: 11n });
    phases.add(await person.number("population"));
    assert.deepEqual(phases, new Set([10n, 12n]));
    // The Lexicon draws the beacon with 6 cells, so it was put down with 8.
    await person.reaches(9n, 4n);
    await person.reaches(10n, 12n);
  },
);

visit("a piece takes the present rule, unless that lacks its states", async (person) => {
  await person.type("2o$2o!");
  await person.paste("x = 3, y = 1, rule = B36/S23\n3o!");
  await person.shows({ message: "Its own rule is B36/S23. Here it runs under B3/S23." });
  await person.paste("x = 3, y = 1, rule = WireWorld\nABC!");
  await person.shows({ rule: "WireWorld", population: 3n });
  await person.hasPiece(false);
});

visit("a selection is filled at random, as far as the grid goes, and nothing is put off that", async (person) => {
  await person.type("x = 1, y = 1, rule = B3/S23:T11,11\no!");
  await person.select([-9, -9], [0, 9]);
  await person.edit("Fill at random");
  const filled = await eventually(
    () => person.number("population"),
    (cells) => cells > 10n && cells < 56n,
  );
  await person.drag([-2, 0], [-6, 0]);
  await person.shows({ message: /outside the 11 by 11 grid/, population: filled });
  await person.click("Take away");
  await person.click("Undo");
  await person.shows({ population: 1n });
});

visit("hexagons turn by sixths", async (person) => {
  await person.type("x = 3, y = 1, rule = B2/S34H\n3o!");
  await person.press("a");
  await person.shows({ size: "3 × 1" });
  for (const size of ["3 × 3", "1 × 3", "3 × 1"]) {
    await person.click("Turn clockwise");
    await person.shows({ size, population: 3n });
  }
});

visit("a selection of 10^23 cells is turned, copied and cleared on the tree", async (person) => {
  await person.pick("Max");
  await person.goTo("2^40");
  await person.shows({ generation: 2n ** 40n });
  const population = await person.number("population");
  await person.press("f");
  await person.select([-8, -8], [0, 8]);
  await person.press("x", "x", "Control+c");
  await person.shows({ message: /as macrocell/, population });
  await person.press("Delete");
  await eventually(
    () => person.number("population"),
    (left) => left > population / 3n && left < (2n * population) / 3n,
  );
  await person.press("z");
  await person.shows({ population });
});

visit(
  "fingers select, move and put down",
  async (person) => {
    await start(person);
    const touch = await person.fingers();
    const swipe = async (from, to) => {
      await touch("touchStart", await person.pixel(from));
      await touch("touchMove", await person.pixel(to));
      // A finger that lifts while it moves starts a fling, and the next tap only ends that.
      await person.page.waitForTimeout(200);
      await touch("touchEnd");
    };
    await person.button("Select").tap();
    await swipe([-3, -1], [-2, 1]);
    await person.button("Pick up").tap();
    await person.hasPiece();
    await swipe([-3, 0], [0, 0]);
    await person.button("Flip top and bottom").tap();
    await person.button("Put down").tap();
    await person.sees(["...OO.O", "...O...", "...O..."]);
  },
  PHONE,
);
