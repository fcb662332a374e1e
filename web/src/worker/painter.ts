// Draws frames for the page, no faster than it shows them.

import type { Universe } from "../engine/macrolife.js";
import { emit } from "../shared/channel.js";
import type { EngineEvent, Facts, RuleFacts, Status } from "../shared/protocol.js";
import { FIRST_VIEW, still, type View } from "../shared/view.js";
import { pictureOf } from "./picture.js";
import type { Piece } from "./piece.js";

/** In the middle of a long stretch, frames come at most this often, and take at most one part in so many of the time. */
const BUSY_MILLISECONDS = 100;
const BUSY_PARTS = 8;

export class Painter {
  view: View = FIRST_VIEW;
  /** Whether the page has yet to show the last frame. */
  isAwaited = false;
  /** Whether the user waits to see something, or only the cells have moved on. */
  #need: "now" | "soon" | undefined;
  #cellFacts: Omit<Facts, keyof RuleFacts> | undefined;
  #ruleFacts: { life: Universe; theme: View["theme"]; facts: RuleFacts } | undefined;
  #busyUntil = 0;

  ask(): void {
    this.#need = "now";
  }

  noteNewCells(): void {
    this.#cellFacts = undefined;
    this.#need ??= "soon";
  }

  get isUpToDate(): boolean {
    return this.#need === undefined;
  }

  facts(life: Universe): Facts {
    const { rule } = life;
    const { theme } = this.view;
    let known = this.#ruleFacts;
    if (known?.life !== life || known.theme !== theme || known.facts.rule !== rule) {
      const { hasMarks, isHexagonal } = life;
      known = { life, theme, facts: { rule, hasMarks, isHexagonal, colours: life.colours(theme) } };
      this.#ruleFacts = known;
    }
    this.#cellFacts ??= { generation: life.generation, population: life.population, subject: life.subject };
    return { ...this.#cellFacts, ...known.facts };
  }

  paintIfDue(life: Universe, piece: Piece | undefined, controls: Omit<Status, keyof Facts>, isBusy: boolean): void {
    const started = performance.now();
    const mayWait = this.#need === "soon" && isBusy && started < this.#busyUntil;
    if (this.isAwaited || this.isUpToDate || mayWait) return;
    this.#need = undefined;
    const status = { ...this.facts(life), ...controls };
    const pixels = pictureOf(life, still(this.view, status), piece);
    emit<EngineEvent>({ frame: { status, view: this.view, pixels } }, [pixels.buffer]);
    this.isAwaited = true;
    this.#busyUntil = started + Math.max(BUSY_MILLISECONDS, BUSY_PARTS * (performance.now() - started));
  }
}
