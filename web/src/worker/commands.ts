// What the page can ask of the engine's worker.

import { Pattern, type Rect, type RuleFile, type Written } from "../engine/macrolife.js";
import { emit, isRefusal, Refusal } from "../shared/channel.js";
import { grouped } from "../shared/integers.js";
import type { Copy, EngineEvent, Listed, Opening, Outlines, Source } from "../shared/protocol.js";
import { stepOf } from "../shared/speed.js";
import type { Cell, View } from "../shared/view.js";
import { BUILDING, type Building, selectionOf } from "./building.js";
import { resumedWork } from "./desk.js";
import type { RunKind } from "./editor.js";
import { freeing, lending } from "./freeing.js";
import { parseGeneration } from "./generation.js";
import { checkRuleFile, ownRuleFiles, ruleNameOf, underItsNames, underRule, withRuleFiles } from "./rules.js";
import type { StoredCells } from "./shelf.js";
import { pieceOf, workOf } from "./sources.js";
import { Studio } from "./studio.js";
import type { Work, WorkOptions } from "./work.js";

const FIRST_PATTERN = "Gosper glider gun";
/** RLE has some bytes for each cell. A selection of more is copied as macrocell, which Golly pastes too. */
const MOST_CELLS_AS_RLE = 4_000_000n;

export interface Start {
  view: View;
  memory: number | undefined;
  /** Whether to bring back a work that was kept, and the one that this tab had. */
  resumes: boolean;
  keptId: string | undefined;
}

function standIn(options: WorkOptions): Work {
  const work = workOf({ source: { kind: "name", name: FIRST_PATTERN } }, options);
  work.isStandIn = true;
  return work;
}

function laterEdits(count: number): string {
  return count === 1 ? "a later edit" : `${count} later edits`;
}

export class Commands {
  #studio!: Studio;
  /** What the current stroke sets its cells to. */
  #strokeState = 1;

  /** Comes first, and must be answered before any other. Returns whether there was no work to bring back. */
  async start({ view, memory, resumes, keptId }: Start): Promise<boolean> {
    let resumed: Work | undefined;
    let isNew = resumes;
    try {
      resumed = resumes ? await resumedWork(keptId, memory) : undefined;
    } catch (error) {
      if (!isRefusal(error)) throw error;
      emit<EngineEvent>({ warning: `Earlier work could not be brought back, and is left as it is: ${error.message}` });
      isNew = false;
    }
    this.#studio = new Studio(resumed ?? standIn({ memory, ruleFiles: [] }), view);
    return isNew && !resumed;
  }

  look(view: View, showing: number): void {
    this.#studio.look(view, showing);
  }

  frameWasShown(): void {
    this.#studio.painter.isAwaited = false;
    this.#studio.wake();
  }

  names(): string[] {
    return Pattern.names();
  }

  namesLike(name: string): string[] {
    return Pattern.namesLike(name);
  }

  namesInArchive(bytes: Uint8Array): string[] {
    return Pattern.namesInArchive(bytes);
  }

  /** Returns the names of their rules. */
  addRuleFiles(added: RuleFile[]): string[] {
    const { work, desk } = this.#studio;
    const known = work.options.ruleFiles;
    for (const file of added) checkRuleFile(file);
    work.options.ruleFiles = withRuleFiles(known, added);
    desk.keeper.note(work, "cells");
    this.#studio.wake();
    return added.flatMap((file) => underItsNames(file, [...known, ...added])).map(ruleNameOf);
  }

  /** As a new work. Returns what the user should know of how it was read. */
  open(opening: Opening): string[] {
    const { desk, work, life } = this.#studio;
    const opened = workOf(opening, work.options, life);
    const notes = lending(opened.editor.timeline.edits()[0].pattern(opened.options), (start) => start.notes);
    desk.open(opened);
    return notes;
  }

  listWorks(): Promise<{ works: Listed[]; failure?: string }> {
    return this.#studio.desk.list();
  }

  reopenWork(id: string): Promise<void> {
    return this.#studio.desk.reopen(id);
  }

  async renameWork(id: string, name: string): Promise<void> {
    await this.#studio.desk.rename(id, name);
    this.#studio.wake();
  }

  deleteWork(id: string): Promise<void> {
    const { desk } = this.#studio;
    return desk.delete(id, () => standIn(desk.present.options));
  }

  /** Makes an edit, and says if that has dropped later ones. */
  #edit(edit: () => void): void {
    const studio = this.#studio;
    const before = studio.timeline.laterEdits.length;
    studio.change(edit);
    if (studio.timeline.laterEdits.length >= before) return;
    emit<EngineEvent>({ notice: `This drops ${laterEdits(before)}. Undo takes that back.` });
  }

  setRule(rule: string): void {
    const { editor, timeline, life, work } = this.#studio;
    const options = { ...work.options, ruleFiles: [...ownRuleFiles(life), ...work.options.ruleFiles] };
    const { changed, lastState } = underRule(life, rule, options);
    const isSame = changed.rule === life.rule && !life.ruleFile;
    if (isSame) changed.free();
    else this.#edit(() => editor.replace(timeline.momentWith(changed)));
    if (lastState === undefined) return;
    const lacking = `${this.#studio.life.rule} has no states above ${lastState}`;
    emit<EngineEvent>({ notice: `${lacking}, so those cells are now in state ${lastState}. Undo takes that back.` });
  }

  outline(outlines: Outlines): void {
    this.#studio.outline(outlines);
  }

  build(building: Building): void {
    this.#edit(() => BUILDING[building](this.#studio.editor));
  }

  /** Floats a pattern around a cell, and returns what the user should know. Nothing, if the rule lacks its states. */
  float(source: Source, middle: Cell): string[] | undefined {
    const { editor, work, life } = this.#studio;
    const [piece, notes] = pieceOf(source, work.options, life) ?? [];
    piece?.centreOn(middle);
    this.#studio.change(() => {
      editor.piece = piece;
    });
    return notes;
  }

  dropLaterEdits(): void {
    const { editor, timeline } = this.#studio;
    if (timeline.laterEdits.length > 0) this.#edit(() => editor.dropLaterEdits());
  }

  play(): void {
    this.#studio.editor.beforeRun("run");
    this.#studio.player.stop();
    this.#studio.player.isPlaying = true;
    this.#studio.show();
  }

  stop(): void {
    this.#studio.stop();
  }

  /** Stops whatever runs, and otherwise plays. */
  toggle(): void {
    const { isPlaying, stretch } = this.#studio.player;
    if (isPlaying || stretch) this.stop();
    else this.play();
  }

  /** The generation that the user has asked for last, or else the present one. */
  get #awaited(): bigint {
    const { player, life } = this.#studio;
    return player.stretch && !player.isPlaying ? player.stretch.to : life.generation;
  }

  step(length: "generation" | "step"): void {
    this.goTo(this.#awaited + (length === "step" ? stepOf(this.#studio.player.speed) : 1n));
  }

  stepBack(): void {
    if (this.#awaited > this.#studio.timeline.edits()[0].generation) this.goTo(this.#awaited - 1n, "seek");
  }

  changeSpeed(change: number): void {
    this.#studio.player.changeSpeed(change);
    this.#studio.show();
  }

  toggleDoubling(): void {
    this.#studio.player.isDoubling = !this.#studio.player.isDoubling;
    this.#studio.show();
  }

  /** Says what has been left behind, if that is more than a run. */
  #goBackBefore(generation: bigint, kind?: RunKind): void {
    const studio = this.#studio;
    const [{ rule }, before] = [studio.life, studio.timeline.laterEdits.length];
    studio.change(() => {
      studio.editor.beforeRun(kind);
      studio.timeline.rewind(generation);
    });
    const later = studio.timeline.laterEdits;
    if (!later[0] || later.length === before) return;
    const ruleNote = studio.life.rule === rule ? "" : `The rule is ${studio.life.rule} again. `;
    const from = grouped(later[0].generation);
    emit<EngineEvent>({
      notice: `${ruleNote}Running on replays ${laterEdits(later.length)}, from generation ${from}.`,
    });
  }

  goTo(generation: bigint | string, kind?: "seek"): void {
    const to = typeof generation === "string" ? parseGeneration(generation) : generation;
    const studio = this.#studio;
    const { editor, player } = studio;
    if (to < studio.life.generation) {
      const first = studio.timeline.edits()[0].generation;
      if (to < first) throw new Refusal(`This pattern starts at generation ${grouped(first)}.`);
      this.#goBackBefore(to, kind);
    } else if (to > studio.life.generation) {
      editor.beforeRun(kind ?? "run");
    }
    player.stop();
    player.stretch = { from: studio.life.generation, to };
    studio.show();
  }

  reset(): void {
    const { timeline, life, player } = this.#studio;
    const first = timeline.edits()[0].generation;
    if (life.generation > first) this.#goBackBefore(first);
    else this.stop();
    if (player.isDoubling) player.speed = 0;
    this.#studio.bringIntoView();
  }

  /** A stroke that starts on a cell which has its state already erases instead. */
  paint(cells: Cell[], state: number, isFirst: boolean): void {
    const { editor, life } = this.#studio;
    this.#studio.player.stop();
    this.#edit(() => {
      if (isFirst) {
        editor.endStroke();
        this.#strokeState = cells[0] && life.get(...cells[0]) === state ? 0 : state;
      }
      for (const cell of cells) editor.paint(cell, this.#strokeState);
    });
  }

  takeBackStroke(): void {
    this.#studio.change(() => this.#studio.editor.takeBackStroke());
  }

  #undoOrRedo(which: "undo" | "redo"): void {
    const studio = this.#studio;
    const [{ work }, { generation }] = [studio, studio.life];
    studio.change(() => studio.desk[which]());
    if (studio.work !== work || studio.life.generation !== generation) studio.bringIntoView();
  }

  undo(): void {
    this.#undoOrRedo("undo");
  }

  redo(): void {
    this.#undoOrRedo("redo");
  }

  write(format: "rle" | "macrocell"): Written {
    return lending(this.#studio.life.toPattern(), (pattern) => pattern.write(format));
  }

  /** For the clipboard. */
  writeSelection(): Written & { format: "rle" | "macrocell" } {
    const { editor, life } = this.#studio;
    return freeing((own) => {
      const cells = own(own(life.crop(selectionOf(editor))).withoutComments());
      const format = cells.population > MOST_CELLS_AS_RLE ? "macrocell" : "rle";
      return { ...cells.write(format), format };
    });
  }

  /** The present cells, or those in an area. */
  copy(area?: Rect): Copy {
    const { life, timeline } = this.#studio;
    const { generation, population, subject } = life;
    const nextEdit = timeline.laterEdits[0]?.generation;
    return lending(area ? life.crop(area) : life.toPattern(), (part) => {
      const { bytes } = part.write("macrocell");
      return { bytes, generation, subject, nextEdit, isWhole: part.population === population };
    });
  }

  /** The start, and the pattern after each generation's edits. */
  copyEdits(): StoredCells[] {
    return this.#studio.timeline.edits().map((edit) => edit.stored());
  }

  /** The macrocell text of a pattern that runs to the present. */
  writeOrigin(): { bytes: Uint8Array<ArrayBuffer>; generation: bigint } {
    const { generation } = this.#studio.life;
    return { bytes: this.#studio.timeline.origin(generation).stored().bytes.slice(), generation };
  }
}
