// All that is in the engine's worker, and the loop that takes turns at stepping, drawing and listening.

import type { Options, RuleFile, Universe } from "../engine/macrolife.js";
import { emit, isRefusal, reportCrash } from "../shared/channel.js";
import type { About, EngineEvent } from "../shared/protocol.js";
import { Editor } from "./editor.js";
import { Keeper } from "./keeper.js";
import { Painter } from "./painter.js";
import { Player } from "./player.js";
import type { Moment } from "./timeline.js";

export class Studio {
  readonly editor: Editor;
  readonly player = new Player();
  readonly painter = new Painter();
  readonly keeper: Keeper;
  readonly options: Options & { ruleFiles: RuleFile[] };
  /** A message comes back sooner than a timer, and still lets the page's messages in between. */
  readonly #alarm = new MessageChannel();
  #isAwake = false;
  #timer: number | undefined;
  #announced: About | undefined;

  constructor(moment: Moment, options: Studio["options"]) {
    this.editor = new Editor(moment);
    this.options = options;
    this.keeper = new Keeper({
      moment: () => this.editor.timeline.moment(),
      ruleFiles: () => this.options.ruleFiles,
      view: () => this.painter.view,
    });
    this.#alarm.port1.onmessage = () => this.#takeTurn();
  }

  get life(): Universe {
    return this.editor.timeline.life;
  }

  wake(): void {
    if (!this.#isAwake) this.#alarm.port2.postMessage(undefined);
    this.#isAwake = true;
  }

  show(): void {
    this.painter.ask();
    this.wake();
  }

  /** Stops any run, and changes the cells. */
  change(edit: () => void): void {
    try {
      edit();
      this.player.stop();
    } finally {
      this.painter.noteNewCells();
      this.keeper.note("all");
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
      const wasRunning = this.player.stretch !== undefined;
      this.player.stop();
      if (wasRunning) this.change(() => undefined);
    }
  }

  #step(): void {
    const { player, painter, life } = this;
    // Each step is seen. While one frame is being shown, the next step is worked out.
    if (player.isPlaying && !player.stretch && painter.isUpToDate) {
      const wait = player.startStep(life);
      clearTimeout(this.#timer);
      if (wait !== undefined) this.#timer = setTimeout(() => this.wake(), wait);
    }
    if (!player.stretch) return;
    const before = life.generation;
    player.work(life);
    if (life.generation !== before) {
      painter.noteNewCells();
      this.keeper.note("all", player.isPlaying || player.stretch !== undefined);
    }
    if (!player.stretch) painter.ask();
  }

  #paint(): void {
    const { about } = this.editor.timeline;
    if (about !== this.#announced) emit<EngineEvent>({ about });
    this.#announced = about;
    const { isPlaying, isDoubling, speed, stretch } = this.player;
    const { canUndo, canRedo } = this.editor;
    const controls = { isPlaying, isDoubling, speed, jump: isPlaying ? undefined : stretch, canUndo, canRedo };
    this.painter.paintIfDue(this.life, controls, stretch !== undefined);
  }
}
