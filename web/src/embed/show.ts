// One pattern in an embedded viewer, from when it has been opened until it is closed.

import { FIRST_VIEW, fitted, partsOf, type Scene, scaleNear, type View } from "../shared/view.js";
import { FROM_OPENER, linkTo, linkWith } from "../viewer/link.js";
import type { Face } from "./face.js";
import { Playback } from "./playback.js";
import type { Seat } from "./pool.js";
import type { Script } from "./script.js";

export class Show {
  readonly playback: Playback;
  readonly #seat: Seat;
  readonly #face: Face;
  readonly #script: Script;
  readonly #start: Scene;
  /** What was last drawn, and the view that it was drawn for. */
  #scene: Scene;
  #drawn: View | undefined;
  #view: View = FIRST_VIEW;
  /** Until the user moves the view, it is the script's for whatever size the viewer has. */
  #isMoved = false;
  #isAwake = false;
  #isWorking = false;
  #hasRun = false;
  /** Whether to stay at the generation that the next picture has. */
  #isPausing = false;

  constructor(seat: Seat, face: Face, start: Scene, script: Script) {
    this.playback = new Playback(start.generation, script);
    this.#seat = seat;
    this.#face = face;
    this.#script = script;
    this.#start = start;
    this.#scene = start;
  }

  get generation(): bigint {
    return this.#scene.generation;
  }

  #firstView(view: View): View {
    const { zoom, x = 0, y = 0 } = this.#script;
    const fit = fitted({ ...view, isHexagonal: this.#start.isHexagonal }, this.#start.subject);
    return { ...fit, x: fit.x + partsOf(x), y: fit.y + partsOf(y), scale: zoom ? scaleNear(zoom) : fit.scale };
  }

  /** Takes up the viewer's size and this theme. */
  adapt(theme: View["theme"]): void {
    const view = { ...this.#view, ...this.#face.screen.wantedSize(), theme };
    this.#view = this.#isMoved ? view : this.#firstView(view);
    this.refresh();
  }

  move(change: (view: View) => View): void {
    this.#view = change(this.#view);
    this.#isMoved = true;
    this.refresh();
  }

  fit(): void {
    this.move((view) => fitted(view, this.#scene.subject));
  }

  pause(): void {
    this.playback.isPlaying = false;
    this.#isPausing = this.generation !== this.playback.wanted;
    this.refresh();
  }

  step(): void {
    this.playback.isPlaying = false;
    this.#isPausing = false;
    this.playback.step();
    this.refresh();
  }

  reset(): void {
    this.#isPausing = false;
    this.playback.reset();
    this.#isMoved = false;
    this.#face.showError("");
    this.adapt(this.#view.theme);
  }

  /** Out of view, it asks its worker for nothing. */
  setAwake(isAwake: boolean): void {
    this.#isAwake = isAwake;
    this.refresh();
    // Without room for a copy, it keeps its caches.
    if (!isAwake && this.#hasRun) this.#seat.call("rest").catch(() => {});
    this.#hasRun = false;
  }

  /** Shows what it has at once, and has the rest drawn. */
  refresh(): void {
    if (!this.#isAwake) return;
    this.#showNow();
    if (!this.#isWorking) this.#work();
  }

  #showNow(): void {
    const face = this.#face;
    if (this.#drawn) face.screen.show(this.#view, this.#drawn);
    face.showLabels(this.#script.labels, this.#view);
    face.showRun(this.generation, this.playback.isPlaying);
  }

  get #isBehind(): boolean {
    return this.#drawn !== this.#view || this.generation !== this.playback.wanted;
  }

  async #draw(): Promise<void> {
    const view = this.#view;
    const { pixels, ...scene } = await this.#seat.call("picture", this.playback.wanted, view);
    if (!this.#isAwake) return;
    this.#hasRun ||= scene.generation !== this.generation;
    if (this.#isPausing) this.playback.wanted = scene.generation;
    this.#isPausing = false;
    this.#scene = scene;
    this.#drawn = view;
    this.#face.screen.keep(view, pixels);
    this.#showNow();
  }

  async #work(): Promise<void> {
    const { playback } = this;
    this.#isWorking = true;
    try {
      while (this.#isAwake && (playback.isPlaying || this.#isBehind)) {
        // No frames come in a hidden tab, so it rests there too.
        const now = await new Promise(requestAnimationFrame);
        if (this.generation === playback.wanted) playback.tick(now);
        if (this.#isAwake && this.#isBehind) await this.#draw();
      }
    } catch (error) {
      playback.isPlaying = false;
      playback.wanted = this.generation;
      if (this.#isAwake) {
        this.#face.showError(`Paused: ${(error as Error).message}`);
        this.#showNow();
      }
    }
    this.#isWorking = false;
  }

  /** A pattern that does not fit in a link is sent to the page once that asks for it. */
  async openIn(page: URL): Promise<void> {
    const { x, y, scale } = this.#view;
    const shared = { generation: this.generation, x, y, scale, bytes: await this.#seat.call("writeStart") };
    const link = await linkTo(page.href, shared);
    if (link) {
      open(link, "_blank", "noopener");
      return;
    }
    const tab = open(linkWith(page.href, shared, FROM_OPENER));
    if (!tab) throw new Error("The browser has blocked the new tab.");
    const handOver = ({ source, data }: MessageEvent) => {
      if (source !== tab || data !== FROM_OPENER) return;
      tab.postMessage(shared.bytes, page.origin);
      removeEventListener("message", handOver);
    };
    addEventListener("message", handOver);
  }

  end(): void {
    this.#isAwake = false;
  }
}
