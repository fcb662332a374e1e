// The states of the rule in their colours, of which one is drawn.

import { button, find, make } from "./dom.js";
import { canvas } from "./screen.js";
import { session } from "./session.js";
import { takeTool } from "./tools.js";

/** From state 1 on, under a History or Super rule. */
const MARKS = ["alive", "trail", "marked, alive", "marked, dead", "start, alive", "wall"];

const opener = find(HTMLButtonElement, "#state");
const palette = find(HTMLElement, "#palette");
let shown = "";

export let chosenState = 1;

function swatch(state: number): (Node | string)[] {
  const colour = make("i");
  colour.style.background = session.status?.colours[state] ?? "";
  return [colour, String(state)];
}

function showChoice(): void {
  opener.replaceChildren(...swatch(chosenState));
  for (const [at, choice] of [...palette.children].entries()) choice.ariaPressed = String(at + 1 === chosenState);
}

function choose(state: number): void {
  chosenState = state;
  showChoice();
  takeTool("draw");
  palette.hidePopover();
  canvas.focus();
}

function showStates(): void {
  const { colours = [], hasMarks = false } = session.status ?? {};
  if (shown === `${colours} ${hasMarks}`) return;
  shown = `${colours} ${hasMarks}`;
  const choices = colours.slice(1).map((_, at) => {
    const choice = button(() => choose(at + 1), ...swatch(at + 1));
    const meaning = hasMarks ? MARKS[at] : undefined;
    if (meaning) choice.append(make("span", meaning));
    choice.ariaLabel = meaning ? `State ${at + 1}: ${meaning}` : `State ${at + 1}`;
    return choice;
  });
  palette.replaceChildren(...choices);
  opener.hidden = choices.length < 2;
  if (chosenState > choices.length) chosenState = 1;
  showChoice();
}

export function connectPalette(): void {
  session.addEventListener("frame", showStates);
}
