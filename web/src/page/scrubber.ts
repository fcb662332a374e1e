// The slider that goes through the generations from the start to the furthest one reached.

import { brief, grouped } from "../shared/integers.js";
import { Axis, LONGEST_EVEN_SPAN } from "./axis.js";
import { find, setText } from "./dom.js";
import { attempt } from "./messages.js";
import { canvas } from "./screen.js";
import { session } from "./session.js";

const card = find(HTMLElement, "#timeline");
const slider = find(HTMLInputElement, "input", card);
let axis = new Axis(0n, 0n);
let isHeld = false;
/** Whether the worker has yet to take the last generation that was asked for, and the one to ask for then. */
let isSeeking = false;
let wanted: bigint | undefined;
/** The slider stays where it was put while the pattern is at this generation, which a log scale may round. */
let sought: bigint | undefined;

async function seek(): Promise<void> {
  wanted = axis.valueAt(slider.valueAsNumber / Number(slider.max));
  sought = wanted;
  if (isSeeking) return;
  isSeeking = true;
  while (wanted !== undefined) {
    const generation = wanted;
    wanted = undefined;
    await attempt(() => session.call("goTo", generation, "seek"));
  }
  isSeeking = false;
}

function show(): void {
  const { status } = session;
  if (!status || isHeld || isSeeking) return;
  const generation = status.jump?.to ?? status.generation;
  slider.ariaValueText = `Generation ${grouped(generation)}`;
  axis = new Axis(status.span.first, status.span.last);
  card.hidden = axis.span === 0n;
  slider.max = String(axis.isLogarithmic ? LONGEST_EVEN_SPAN : axis.span);
  if (generation !== sought) slider.valueAsNumber = Math.round(axis.share(generation) * Number(slider.max));
  setText(find(HTMLElement, "span", card), brief(axis.last) + (axis.isLogarithmic ? ", log" : ""));
}

export function connectScrubber(): void {
  slider.addEventListener("input", seek);
  slider.addEventListener("pointerdown", () => {
    isHeld = true;
  });
  for (const release of ["pointerup", "pointercancel"]) {
    addEventListener(release, () => {
      // The keys then run the pattern again.
      if (isHeld) canvas.focus();
      isHeld = false;
    });
  }
  session.addEventListener("frame", show);
}
