// The page's link to the engine: the view, the last frame, and a new start if the worker fails.

import { Channel } from "../shared/channel.js";
import type { About, EngineEvent, Frame, Opening, Status } from "../shared/protocol.js";
import { FIRST_VIEW, still, type View } from "../shared/view.js";
import type { Commands, Opened } from "../worker/commands.js";
import { tell } from "./messages.js";
import { canvas, keepFrame, show, wantedSize } from "./screen.js";

const MEBIBYTE = 2 ** 20;

function memoryInAddress(): number | undefined {
  const mebibytes = Number(new URLSearchParams(location.search).get("memory"));
  return mebibytes > 0 ? mebibytes * MEBIBYTE : undefined;
}

function isSame(one: View, other: View): boolean {
  const keys = ["x", "y", "scale", "width", "height", "theme", "staysFitted"] as const;
  return keys.every((key) => one[key] === other[key]) && one.drift?.generation === other.drift?.generation;
}

/** It sends "frame" when what is on the screen has changed, and "about" when another pattern has come. */
export class Session extends EventTarget {
  readonly memory = memoryInAddress();
  about: About = { title: "", comments: [] };
  #engine!: Promise<Channel<Commands, EngineEvent>>;
  #view: View = { ...FIRST_VIEW, ...wantedSize() };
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

  /** The view where it is now, with no motion of its own. */
  get stillView(): View {
    return this.status ? still(this.#view, this.status) : this.#view;
  }

  /** Moves the view, which then no longer stays fitted. */
  move(change: (view: View) => View): void {
    this.view = change(this.#view.staysFitted ? this.stillView : this.#view);
  }

  /** Returns whether there was no earlier work. */
  async start(resumes = true): Promise<boolean> {
    let hasStarted = false;
    const engine = new Channel<Commands, EngineEvent>(new URL("../worker/main.js", import.meta.url), {
      onEvent: (event) => this.#hear(event),
      onCrash: (cause) => {
        if (hasStarted || resumes) this.start(hasStarted);
        const sequel = hasStarted ? "was started again from what was last kept" : "could not be started as it was";
        tell(`The engine failed, and ${sequel}: ${cause}`, true);
      },
    });
    const started = engine.call("start", { view: this.#view, memory: this.memory, resumes });
    this.#engine = started.then(() => engine);
    const { isNew, ...opened } = await started;
    hasStarted = true;
    this.#take(opened);
    if (opened.notes.length > 0) tell(opened.notes.join("\n"), true);
    return isNew;
  }

  async call<Name extends keyof Commands>(
    name: Name,
    ...values: Parameters<Commands[Name]>
  ): Promise<Awaited<ReturnType<Commands[Name]>>> {
    return (await this.#engine).call(name, ...values);
  }

  async open(opening: Opening): Promise<void> {
    const opened = await this.call("open", opening);
    this.#take(opened);
    tell(opened.notes.join("\n"));
  }

  #take({ view }: Opened): void {
    const { width, height, theme } = this.#view;
    this.view = { ...view, width, height, theme };
  }

  #hear(event: EngineEvent): void {
    if ("warning" in event) {
      tell(event.warning, true);
    } else if ("isKept" in event) {
      document.body.dataset.kept = String(event.isKept);
    } else if ("about" in event) {
      this.about = event.about;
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
    if (this.#isViewNew) this.call("look", this.#view);
    if (frame && this.#isFrameNew) {
      keepFrame(frame);
      this.call("frameWasShown");
    }
    this.#isRefreshDue = false;
    this.#isViewNew = false;
    this.#isFrameNew = false;
    if (!frame) return;
    show(this.stillView, still(frame.view, frame.status));
    canvas.ariaBusy = String(!isSame(this.#view, frame.view));
    this.dispatchEvent(new Event("frame"));
  }
}

export const session = new Session();
