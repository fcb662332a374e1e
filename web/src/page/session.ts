// The page's link to the engine: the view, the last frame, and a new start if the worker fails.

import { Channel } from "../shared/channel.js";
import type { About, EngineEvent, Frame, Keeping, Opening, Outlines, Status } from "../shared/protocol.js";
import { FIRST_VIEW, isSamePlace, still, type View } from "../shared/view.js";
import type { Commands } from "../worker/commands.js";
import { retract, tell } from "./messages.js";
import { canvas, screen } from "./screen.js";
import { recall, remember } from "./storage.js";

const MEBIBYTE = 2 ** 20;
/** In the storage of this tab, which outlasts a reload. */
const WORK_KEY = "macrolife-work";

function memoryInAddress(): number | undefined {
  const mebibytes = Number(new URLSearchParams(location.search).get("memory"));
  return mebibytes > 0 ? mebibytes * MEBIBYTE : undefined;
}

function isSame(one: View, other: View): boolean {
  return isSamePlace(one, other) && (["width", "height", "theme"] as const).every((key) => one[key] === other[key]);
}

/**
 * It sends "frame" when what is on the screen has changed, "edit" when the cells have other than by running, "work" when
 * another work has come, "about" when its name has changed, and "keeping" and "outlines" when those have.
 */
export class Session extends EventTarget {
  readonly memory = memoryInAddress();
  about: About = { title: "", comments: [] };
  keeping: Keeping = "kept";
  #keptId = recall("sessionStorage", WORK_KEY);
  #outlines: Outlines = {};
  #showing = 0;
  #edition: number | undefined;
  #engine!: Promise<Channel<Commands, EngineEvent>>;
  #view: View = { ...FIRST_VIEW, ...screen.wantedSize() };
  #frame: Frame | undefined;
  #isFrameNew = false;
  #isViewNew = false;
  #isRefreshDue = false;

  get status(): Status | undefined {
    return this.#frame?.status;
  }

  get view(): View {
    return this.#view;
  }

  set view(view: View) {
    this.#view = view;
    this.#isViewNew = true;
    canvas.ariaBusy = "true";
    this.#refreshSoon();
  }

  get outlines(): Outlines {
    return this.#outlines;
  }

  /** Changes the selection, or moves the piece. */
  outline(changed: Outlines): void {
    this.#outlines = { ...this.#outlines, ...changed };
    this.call("outline", this.#outlines);
    this.dispatchEvent(new Event("outlines"));
  }

  /** The view where it is now, with no motion of its own. */
  get stillView(): View {
    return this.status ? still(this.#view, this.status) : this.#view;
  }

  /** Moves the view, which then no longer stays fitted. */
  move(change: (view: View) => View): void {
    const moving = { ...this.#view, isHexagonal: this.status?.isHexagonal };
    this.view = change(moving.staysFitted ? this.stillView : moving);
  }

  /** Returns whether there was no earlier work. */
  async start(resumes = true): Promise<boolean> {
    let hasStarted = false;
    this.#edition = undefined;
    this.#hear({ outlines: {} });
    const engine = new Channel<Commands, EngineEvent>(new URL("../worker/main.js", import.meta.url), {
      onEvent: (event) => this.#hear(event),
      onCrash: (cause) => {
        if (hasStarted || resumes) this.start(hasStarted);
        const sequel = hasStarted ? "was started again from what was last kept" : "could not be started as it was";
        tell(`The engine failed, and ${sequel}: ${cause}`, true);
      },
    });
    const started = engine.call("start", { view: this.#view, memory: this.memory, resumes, keptId: this.#keptId });
    this.#engine = started.then(() => engine);
    const isNew = await started;
    hasStarted = true;
    return isNew;
  }

  async call<Name extends keyof Commands>(
    name: Name,
    ...values: Parameters<Commands[Name]>
  ): Promise<Awaited<ReturnType<Commands[Name]>>> {
    return (await this.#engine).call(name, ...values);
  }

  async open(opening: Opening): Promise<void> {
    tell((await this.call("open", opening)).join("\n"));
  }

  #hear(event: EngineEvent): void {
    if ("warning" in event) {
      tell(event.warning, true);
    } else if ("notice" in event) {
      tell(event.notice);
    } else if ("retraction" in event) {
      retract(event.retraction);
    } else if ("outlines" in event) {
      this.#outlines = event.outlines;
      this.dispatchEvent(new Event("outlines"));
    } else if ("keeping" in event) {
      this.keeping = event.keeping;
      this.dispatchEvent(new Event("keeping"));
    } else if ("showing" in event) {
      const { width, height, theme } = this.#view;
      this.#showing = event.showing;
      this.view = { ...event.view, width, height, theme };
      this.dispatchEvent(new Event("work"));
    } else if ("about" in event) {
      this.about = event.about;
      this.#keptId = event.keptId ?? this.#keptId;
      if (event.keptId) remember("sessionStorage", WORK_KEY, event.keptId);
      this.dispatchEvent(new Event("about"));
    } else {
      this.#frame = event.frame;
      this.#isFrameNew = true;
      this.#refreshSoon();
    }
  }

  #refreshSoon(): void {
    if (!this.#isRefreshDue) requestAnimationFrame(() => this.#refresh());
    this.#isRefreshDue = true;
  }

  #refresh(): void {
    const frame = this.#frame;
    if (this.#isViewNew) this.call("look", this.#view, this.#showing);
    if (frame && this.#isFrameNew) {
      screen.keep(frame.view, frame.pixels);
      this.call("frameWasShown");
    }
    this.#isRefreshDue = false;
    this.#isViewNew = false;
    this.#isFrameNew = false;
    if (!frame) return;
    screen.show(this.stillView, still(frame.view, frame.status));
    canvas.ariaBusy = String(!isSame(this.#view, frame.view));
    if (frame.status.edition !== this.#edition) this.dispatchEvent(new Event("edit"));
    this.#edition = frame.status.edition;
    this.dispatchEvent(new Event("frame"));
  }
}

export const session = new Session();
