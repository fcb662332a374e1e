// What the page can ask of the engine's worker.

import { Pattern, type Rect, type RuleFile, type Written } from "../engine/macrolife.js";
import { isRefusal, Refusal } from "../shared/channel.js";
import { grouped } from "../shared/integers.js";
import type { Opening } from "../shared/protocol.js";
import { FIRST_SPEED, stepOf } from "../shared/speed.js";
import { type Cell, FIRST_VIEW, fitted, type View } from "../shared/view.js";
import { parseGeneration } from "./generation.js";
import { type Kept, readKept } from "./keeper.js";
import { momentOf } from "./sources.js";
import { Studio } from "./studio.js";
import { lending } from "./timeline.js";

const FIRST_PATTERN = "Gosper glider gun";

export interface Start {
  view: View;
  memory: number | undefined;
  /** Whether to bring back the work that was kept. */
  resumes: boolean;
}

/** The view to take, and what the user should know. */
export interface Opened {
  view: View;
  notes: string[];
}

export class Commands {
  #studio!: Studio;
  /** What the current stroke sets its cells to. */
  #strokeState = 1;

  /** Comes first, and must be answered before any other. */
  async start({ view, memory, resumes }: Start): Promise<Opened & { isNew: boolean }> {
    const notes = [];
    let kept: Kept | undefined;
    try {
      kept = resumes ? await readKept({ memory }) : undefined;
    } catch (error) {
      if (!isRefusal(error)) throw error;
      notes.push(`Earlier work could not be brought back: ${error.message}`);
    }
    const options = { memory, ruleFiles: kept?.ruleFiles ?? [] };
    this.#studio = new Studio(kept?.moment ?? momentOf({ kind: "name", name: FIRST_PATTERN }, options), options);
    const { width, height, theme } = view;
    const first = kept?.view ? { ...kept.view, width, height, theme } : fitted(view, this.#studio.life.subject);
    this.look(first);
    return { view: first, notes, isNew: !kept };
  }

  look(view: View): void {
    this.#studio.painter.view = view;
    this.#studio.keeper.note("view", this.#studio.player.isPlaying || this.#studio.player.stretch !== undefined);
    this.#studio.show();
  }

  frameWasShown(): void {
    this.#studio.painter.isAwaited = false;
    this.#studio.wake();
  }

  names(): string[] {
    return Pattern.names();
  }

  #withRuleFiles(added: RuleFile[]): RuleFile[] {
    const isKept = (file: RuleFile) => added.every(({ name }) => name !== file.name);
    return [...this.#studio.options.ruleFiles.filter(isKept), ...added];
  }

  /** Each must be a whole rule, or give colours to one. */
  addRuleFiles(added: RuleFile[]): void {
    const ruleFiles = this.#withRuleFiles(added);
    new Pattern({ ruleFiles }).free();
    this.#studio.options.ruleFiles = ruleFiles;
    this.#studio.keeper.note("all");
  }

  open({ source, ruleFiles = [] }: Opening): Opened {
    const studio = this.#studio;
    const options = { ...studio.options, ruleFiles: this.#withRuleFiles(ruleFiles) };
    const moment = momentOf(source, options, studio.life.rule);
    const { notes } = moment.now;
    studio.change(() => studio.editor.replace(moment));
    studio.options.ruleFiles = options.ruleFiles;
    studio.player.speed = Math.min(studio.player.speed, FIRST_SPEED);
    studio.player.isDoubling = false;
    const { width, height, theme } = studio.painter.view;
    this.look(fitted({ ...FIRST_VIEW, width, height, theme }, studio.life.subject));
    return { view: studio.painter.view, notes };
  }

  setRule(rule: string): void {
    const { editor, life, options } = this.#studio;
    editor.timeline.noteEdits();
    const changed = lending(life.toPattern(), (pattern) => pattern.withRule(rule, options));
    this.#studio.change(() => editor.replace(editor.timeline.momentWith(changed)));
  }

  play(): void {
    this.#studio.editor.beforeRun();
    this.#studio.player.stop();
    this.#studio.player.isPlaying = true;
    this.#studio.show();
  }

  stop(): void {
    this.#studio.change(() => undefined);
  }

  /** Stops whatever runs, and otherwise plays. */
  toggle(): void {
    const { isPlaying, stretch } = this.#studio.player;
    if (isPlaying || stretch) this.stop();
    else this.play();
  }

  step(length: "generation" | "step"): void {
    const { player, life } = this.#studio;
    const from = player.stretch && !player.isPlaying ? player.stretch.to : life.generation;
    this.goTo(from + (length === "step" ? stepOf(player.speed) : 1n));
  }

  changeSpeed(change: number): void {
    this.#studio.player.changeSpeed(change);
    this.#studio.show();
  }

  toggleDoubling(): void {
    this.#studio.player.isDoubling = !this.#studio.player.isDoubling;
    this.#studio.show();
  }

  goTo(generation: bigint | string): void {
    const to = typeof generation === "string" ? parseGeneration(generation) : generation;
    const studio = this.#studio;
    const { editor, player } = studio;
    if (to < studio.life.generation) {
      const first = lending(editor.timeline.origin(), (start) => start.generation);
      if (to < first) throw new Refusal(`This pattern starts at generation ${grouped(first)}.`);
      studio.change(() => editor.replace(editor.timeline.momentBefore(to)));
    } else if (to > studio.life.generation) {
      editor.beforeRun();
    }
    player.stop();
    player.stretch = { from: studio.life.generation, to };
    studio.show();
  }

  reset(): void {
    const { editor, player } = this.#studio;
    this.#studio.change(() => editor.replace(editor.timeline.momentBefore()));
    if (player.isDoubling) player.speed = 0;
  }

  /** A stroke that starts on a cell which has its state already erases instead. */
  paint(cells: Cell[], state: number, isFirst: boolean): void {
    const { editor, life } = this.#studio;
    this.#studio.player.stop();
    this.#studio.change(() => {
      if (isFirst) {
        editor.endStroke();
        this.#strokeState = cells[0] && life.get(...cells[0]) === state ? 0 : state;
      }
      for (const cell of cells) editor.paint(cell, this.#strokeState);
    });
  }

  undo(): void {
    this.#studio.change(() => this.#studio.editor.undo());
  }

  redo(): void {
    this.#studio.change(() => this.#studio.editor.redo());
  }

  /** The present cells, or those in an area. */
  write(format: "rle" | "macrocell", area?: Rect): Written {
    const write = (pattern: Pattern) => pattern.write(format);
    return lending(this.#studio.life.toPattern(), (all) => (area ? lending(all.crop(area), write) : write(all)));
  }

  /** The macrocell text of a pattern that runs to the present. */
  writeOrigin(): { bytes: Uint8Array<ArrayBuffer>; generation: bigint } {
    const { generation } = this.#studio.life;
    const { bytes } = lending(this.#studio.editor.timeline.origin(generation), (base) => base.write("macrocell"));
    return { bytes, generation };
  }
}
