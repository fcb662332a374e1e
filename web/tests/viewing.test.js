// What is on the canvas as the view moves, and as cells are drawn.

import assert from "node:assert/strict";
import { COLOURS, eventually, PHONE, visit } from "./visit.js";

const GLIDER = [".....", "..O..", "...O.", ".OOO.", "....."];
const MIDDLE = { x: 500, y: 350 };

async function drag(page, from, to) {
  await page.mouse.move(from.x, from.y);
  await page.mouse.down();
  await page.mouse.move(to.x, to.y);
  await page.mouse.up();
}

/** The pixel this many cells from the middle, at the scale of a small pattern. */
function cell(right, down) {
  return { x: MIDDLE.x + 24 * right, y: MIDDLE.y + 24 * down };
}

visit("the mouse, the wheel and the keys move the view, in light and dark", async (person, page) => {
  await person.type("bo$2bo$3o!");
  await person.sees(GLIDER);
  assert.deepEqual(await person.colours(1, 1, 1, 11), [["192033"]], "a grid line");
  await drag(page, cell(0, 0), cell(-1, -1));
  await person.sees([".O...", "..O..", "OOO..", ".....", "....."]);
  await person.press("Shift+ArrowLeft", "Shift+ArrowUp");
  await person.sees(GLIDER);

  await page.mouse.move(cell(0, 1).x, cell(0, 1).y);
  await page.mouse.wheel(0, -100);
  await person.shows({ scale: "1:32", position: "x 1 y 2" });
  await person.press("[", "[", "f", "b");
  await person.sees(GLIDER, { theme: "light" });
  await person.press("1");
  await person.sees(GLIDER, { side: 1, theme: "light" });
});

visit("a spaceship is followed to where positions need 100 bits", async (person, page) => {
  await person.type("bo$2bo$3o!");
  await person.sees(GLIDER);
  await person.click("Follow a spaceship");
  await person.shows({ message: "Following the glider, at c/4 diagonal." });
  await person.goTo("2^102");
  await person.shows({ generation: 2n ** 102n });
  await person.sees(GLIDER);
  await page.mouse.move(MIDDLE.x, MIDDLE.y);
  const far = (2n ** 100n + 1n).toLocaleString("en");
  await person.shows({ position: `x ${far} y ${far}` });

  await person.press("x");
  await person.sees([".....", "..O..", "..OO.", ".OOO.", "....."]);
  await person.press("m");
  await person.sees(["...", "...", "..."]);
});

visit("a huge pattern is fitted and shaded by density", async (person) => {
  await person.pick("Max");
  await person.goTo("2^40");
  await person.shows({ generation: 2n ** 40n });
  await person.click("Fit");
  await person.shows({ scale: "2^32:1" });
  // It is a diamond that grows at half the speed of light, and so is 256 pixels across.
  const { alive, dead } = COLOURS.dark;
  const shape = async () =>
    (await person.colours(100, 5, 3)).map((row) => row.map((colour) => (colour === dead ? "." : "O")).join(""));
  await eventually(shape, ["..O..", ".OOO.", "..O.."]);
  assert.notEqual((await person.colours(1, 1, 1, 20))[0][0], alive);
});

visit("strokes, runs and rules are undone and redone", async (person, page) => {
  await person.type("o!");
  await person.sees([".....", "..O..", "....."]);
  await person.click("Draw");
  await drag(page, cell(-2, -1), cell(2, -1));
  await person.sees(["OOOOO", "..O..", "....."]);
  await page.mouse.click(cell(0, 0).x, cell(0, 0).y);
  await person.click("Erase");
  await drag(page, cell(3, -1), cell(1, -1));
  await person.sees(["OOO..", ".....", "....."]);
  await person.press("Space");
  await person.sees([".O...", ".O...", "....."]);
  await person.shows({ generation: 1n, population: 3n });

  await person.press("z", "z");
  await person.sees(["OOOOO", ".....", "....."]);
  await person.press("Control+z", "Control+z");
  await person.sees([".....", "..O..", "....."]);
  await person.press("Shift+Z", "Shift+Z", "Shift+Z", "Shift+Z", "r");
  await person.sees(["OOO..", ".....", "....."]);

  await person.click("B3/S23");
  await page.getByLabel("New rule").fill("B9/S");
  await person.click("Change");
  await person.shows({ "rule-dialog": /B9/, rule: "B3/S23" });
  await page.getByLabel("New rule").fill("b3/s");
  await person.submit("Change");
  await person.press("Space");
  await person.shows({ rule: "B3/S", population: 2n });
  await person.press("z", "z");
  await person.shows({ rule: "B3/S23", population: 3n });
});

visit("marks come with a History rule, and go with its base rule", async (person) => {
  await person.type("x = 5, y = 1, rule = LifeHistory\n3A.D!");
  await person.shows({ rule: "LifeHistory", population: 4n });
  await person.changeRule("Life");
  await person.shows({ rule: "B3/S23", population: 3n });
  await person.changeRule("LifeHistory");
  await person.press("Space");
  await person.shows({ rule: "LifeHistory", population: 5n });
});

visit(
  "it fits a phone, and takes fingers",
  async (person, page) => {
    const boxes = await page.locator("body > :not(dialog) :is(button, input):visible").evaluateAll((controls) =>
      controls.map((control) => {
        const { left, right, top, bottom } = control.getBoundingClientRect();
        const isOnTop = control.contains(document.elementFromPoint((left + right) / 2, (top + bottom) / 2));
        return (
          isOnTop &&
          left >= 0 &&
          right <= 360 &&
          top >= 0 &&
          bottom <= 700 &&
          Boolean(control.ariaLabel || control.textContent)
        );
      }),
    );
    assert.ok(boxes.length > 20 && boxes.every(Boolean));

    await person.type("bo$2bo$3o!");
    await person.sees(GLIDER);
    await person.button("Draw").tap();
    await page.touchscreen.tap(180, 350);
    await person.shows({ population: 6n });
    const touch = await person.fingers();
    // The first finger has begun to draw by the time that the second lands.
    await touch("touchStart", [60, 350]);
    await touch("touchMove", [100, 350]);
    await person.shows({ population: 9n });
    await touch("touchStart", [100, 350], [260, 350]);
    await touch("touchMove", [140, 350], [220, 350]);
    await touch("touchEnd");
    await person.shows({ scale: "1:12", population: 6n });
  },
  PHONE,
);

visit("the controls are reached and pressed from the keyboard", async (person, page) => {
  const focused = () => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
  for (let presses = 0; presses < 30 && (await focused()) !== "Next generation"; presses++) await person.press("Tab");
  await person.press("Enter", "Enter");
  await person.shows({ generation: 2n });
  await person.press("?");
  await person.shows({ keys: /Play or pause\s+Enter/ });
});

visit(
  "hexagonal cells are drawn, and found under the pointer, half a cell apart from row to row",
  async (person, page) => {
    await person.type("x = 1, y = 1, rule = B2/S34H\no!");
    await person.shows({ rule: "B2/S34H" });
    const rowHeight = Math.sqrt(3) / 2;
    for (const [cell, position] of [
      [[-0.5, rowHeight], "x 0 y 1"],
      [[0.5, rowHeight], "x 1 y 1"],
      [[0, -4 * rowHeight], "x -2 y -4"],
    ]) {
      await person.draw(cell);
      await person.shows({ position });
      const [x, y] = await person.pixel(cell);
      const colour = (canvas, [x, y]) => [...canvas.getContext("2d").getImageData(x, y, 1, 1).data.slice(0, 3)];
      await eventually(
        () => page.locator("#field").evaluate(colour, [x, y]),
        [...Buffer.from(COLOURS.dark.alive, "hex")],
      );
    }
    // The corner of a square around the first cell belongs to a neighbour.
    assert.equal((await person.colours(1, 1, 1, -11))[0][0], COLOURS.dark.dead);
  },
);

visit("Reset and Undo bring the pattern back into view", async (person) => {
  await person.type("bo$2bo$3o!");
  await person.reaches(4000n, 5n);
  await person.press("f");
  await person.sees(GLIDER);
  await person.click("Reset");
  await person.shows({ generation: 0n });
  await person.sees(GLIDER);

  await person.reaches(400n, 5n);
  await person.pick("pulsar");
  await person.click("Undo");
  await person.shows({ generation: 400n });
  await person.sees(GLIDER);
});

visit("arrow keys go through menus and lists", async (person) => {
  await person.click("File");
  await person.press("ArrowDown", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowDown", "Enter");
  await person.shows({ title: "Untitled" });
  await person.click("Patterns");
  await person.shows({ picker: /acorn/ });
  await person.press("ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp", "Enter");
  await person.shows({ title: "acorn" });
});
