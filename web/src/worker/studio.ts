// All that is in the engine's worker, and the loop that takes turns at stepping, drawing and listening.

import type { Universe } from "../engine/macrolife.js";
import { holds } from "../shared/areas.js";
import { emit, isRefusal, reportCrash } from "../shared/channel.js";
import { greater } from "../shared/integers.js";
import type { About, EngineEvent, Outlines, Status } from "../shared/protocol.js";
import { FIRST_SPEED } from "../shared/speed.js";
import { cellsInView, FIRST_VIEW, fitted, isSamePlace, still, type View } from "../shared/view.js";
import { Desk } from "./desk.js";
import type { Editor } from "./editor.js";
import { lending } from "./freeing.js";
import type { Cause } from "./keeper.js";
import { Painter } from "./painter.js";
import { Player } from "./player.js";
import type { Timeline } from "./timeline.js";
import type { Work } from "./work.js";

/** A pattern that would be this many scales larger if it were fitted is a speck. */
const SPECK_SCALES = 12;

export class Studio {
  readonly desk: Desk;
  readonly player = new Player();
  readonly painter = new Painter();
  /** It counts the views that the page has been given, so that one that follows from an earlier one is known for that. */
  #showing = 0;
  #shown: Work | undefined;
  /** A message comes back sooner than a timer, and still lets the page's messages in between. */
  readonly #alarm = new MessageChannel();
  #isAwake = false;
  #timer: number | undefined;
  #announced: { about: About; keptId: string | undefined } | undefined;
  /** As the page has them. */
  #outlines: Outlines = {};

  constructor(first: Work, view: View) {
    this.desk = new Desk(first, () => this.#showPresent());
    this.painter.view = view;
    this.#alarm.port1.onmessage = () => this.#takeTurn();
    this.#showPresent();
  }

  get work(): Work {
    return this.desk.present;
  }

  get editor(): Editor {
    return this.work.editor;
  }

  get timeline(): Timeline {
    return this.editor.timeline;
  }

  get life(): Universe {
    return this.timeline.life;
  }

  get #cause(): Cause {
    if (this.player.isPlaying) return "play";
    return this.player.stretch ? "jump" : "user";
  }

  wake(): void {
    if (!this.#isAwake) this.#alarm.port2.postMessage(undefined);
    this.#isAwake = true;
  }

  show(): void {
    this.painter.ask();
    this.wake();
  }

  #showPresent(): void {
    const { work, player, painter } = this;
    this.wake();
    if (work === this.#shown) return;
    this.#shown = work;
    player.stop();
    player.speed = Math.min(player.speed, FIRST_SPEED);
    player.isDoubling = false;
    painter.noteNewCells();
    this.#giveView(work.view ?? this.#fittedView());
    this.#announce();
  }

  #fittedView(): View {
    const { width, height, theme } = this.painter.view;
    const { isHexagonal, subject } = this.painter.facts(this.life);
    return fitted({ ...FIRST_VIEW, width, height, theme, isHexagonal }, subject);
  }

  #giveView(view: View): void {
    const { work, painter } = this;
    const { width, height, theme } = painter.view;
    work.view = view;
    painter.view = { ...view, width, height, theme };
    emit<EngineEvent>({ view: painter.view, showing: ++this.#showing });
    this.show();
  }

  /** Fits the pattern if the view has none of its cells, or only a speck. */
  bringIntoView(): void {
    const { life, painter } = this;
    const facts = painter.facts(life);
    const [view, fit] = [still(painter.view, facts), this.#fittedView()];
    const seen = cellsInView(view);
    const isBlank = holds(seen, facts.subject)
      ? view.scale < 0 && fit.scale - view.scale >= SPECK_SCALES
      : !lending(life.crop(seen), (cells) => cells.bounds);
    if (isBlank && facts.population > 0n) this.#giveView(fit);
  }

  /** The page has changed these itself. It is not told of that, as it may have changed them again by then. */
  outline({ selection, piece }: Outlines): void {
    const { editor } = this;
    editor.selection = selection;
    this.#outlines = { selection, piece };
    if (!piece) return;
    if (editor.piece) {
      const { width, height } = editor.piece.area;
      const isKnown = piece.width === width && piece.height === height;
      editor.piece.area = isKnown ? piece : { ...piece, width, height };
    }
    this.show();
  }

  look(view: View, showing: number): void {
    if (showing !== this.#showing) return;
    const { work } = this;
    if (!work.view || !isSamePlace(work.view, view)) this.desk.keeper.note(work, "view", this.#cause);
    work.view = view;
    this.painter.view = view;
    this.show();
  }

  /** Stops any run, and keeps what it has reached without waiting. */
  stop(): void {
    this.player.stop();
    if (this.work.unkept.size > 0) this.desk.keeper.note(this.work, "view");
    this.painter.noteNewCells();
    this.show();
  }

  /** Stops any run, and changes the cells. */
  change(edit: () => void): void {
    const { work, timeline } = this;
    const { edition, history } = timeline;
    try {
      edit();
      this.stop();
    } finally {
      const isChanged = work.editor.timeline.edition !== edition || timeline.history !== history;
      if (work === this.work && isChanged) {
        work.usedAt = Date.now();
        this.desk.keeper.note(work, "cells");
      }
      this.painter.noteNewCells();
      this.#announce();
      this.show();
    }
  }

  #takeTurn(): void {
    this.#isAwake = false;
    try {
      this.#step();
      this.#paint();
      if (this.player.stretch) this.wake();
    } catch (error) {
      if (!isRefusal(error)) {
        reportCrash(error);
        return;
      }
      emit<EngineEvent>({ warning: `Paused: ${error.message}` });
      if (this.player.stretch) this.stop();
      else this.player.stop();
    }
  }

  #step(): void {
    const { player, painter } = this;
    // Each step is seen. While one frame is being shown, the next step is worked out.
    if (player.isPlaying && !player.stretch && painter.isUpToDate) {
      const wait = player.startStep(this.life);
      clearTimeout(this.#timer);
      if (wait !== undefined) this.#timer = setTimeout(() => this.wake(), wait);
    }
    if (!player.stretch) return;
    const before = this.life.generation;
    try {
      player.work(this.timeline);
    } finally {
      if (this.life.generation !== before) {
        painter.noteNewCells();
        this.work.usedAt = Date.now();
        this.desk.keeper.note(this.work, "cells", this.#cause);
      }
    }
    if (!player.stretch) painter.ask();
  }

  #announce(): void {
    const { about, id, isStandIn } = this.work;
    const now = { about, keptId: isStandIn ? undefined : id };
    if (about !== this.#announced?.about || now.keptId !== this.#announced.keptId) emit<EngineEvent>(now);
    this.#announced = now;

    const outlines = { selection: this.editor.selection, piece: this.editor.piece?.area };
    const isKnown = outlines.selection === this.#outlines.selection && outlines.piece === this.#outlines.piece;
    if (!isKnown) emit<EngineEvent>({ outlines });
    this.#outlines = outlines;
  }

  #span(): Status["span"] {
    const { work, life } = this;
    const { edits } = this.timeline.history;
    const reached = greater(life.generation, (edits.at(-1) ?? edits[0]).generation);
    work.furthest = greater(work.furthest ?? reached, reached);
    return { first: edits[0].generation, last: work.furthest };
  }

  #paint(): void {
    this.#announce();
    const { isPlaying, isDoubling, speed, stretch } = this.player;
    const { canUndo, canRedo } = this.desk;
    const history = { canUndo, canRedo, edition: this.timeline.edition, laterEdits: this.timeline.laterEdits.length };
    const controls = { isPlaying, isDoubling, speed, jump: isPlaying ? undefined : stretch, ...history };
    this.painter.paintIfDue(this.life, this.editor.piece, { ...controls, span: this.#span() }, stretch !== undefined);
  }
}
