// The element <macro-life>.

import type { Options } from "../engine/macrolife.js";
import type { MacroLifeElement } from "../macro-life.js";
import { type View, zoomed } from "../shared/view.js";
import { Gestures } from "../viewer/gestures.js";
import { type Control, Face } from "./face.js";
import { fetched, Seat } from "./pool.js";
import { scriptOf } from "./script.js";
import { Show } from "./show.js";

const TAG = "macro-life";
/** Several patterns share the 4 GiB of a worker. */
const USUAL_MEBIBYTES = 512;
/** A viewer wakes when it is this near to the window, so that it is drawn by the time it is seen. */
const NEAR = "100px";

/** Wikis and forums turn the ends of lines into elements. */
function textOf(node: Node): string {
  if (node instanceof Text) return node.data;
  const text = [...node.childNodes].map(textOf).join("");
  return ["BR", "P", "DIV"].includes(node.nodeName) ? `${text}\n` : text;
}

class MacroLife extends HTMLElement implements MacroLifeElement {
  static readonly observedAttributes = ["src", "rules", "script", "memory", "theme"];

  readonly #face = new Face(this.attachShadow({ mode: "open" }), (control) => this.#press(control));
  readonly #lightScheme = matchMedia("(prefers-color-scheme: light)");
  readonly #sight = new IntersectionObserver((changes) => this.#see(changes.at(-1)?.isIntersecting ?? false), {
    rootMargin: NEAR,
  });
  readonly #size = new ResizeObserver(() => this.#adapt());
  #isInView = false;
  /** Stands for the pattern that is open or being opened, and is aborted when that is closed. */
  #opening: AbortController | undefined;
  #show: Show | undefined;
  /** What a program has asked for before the pattern was open. */
  #playsAtFirst: boolean | undefined;

  constructor() {
    super();
    const { screen } = this.#face;
    const gestures = new Gestures(screen, { move: (change) => this.#show?.move(change) });
    // The wheel scrolls the document, until the viewer has been clicked.
    const scroll = (event: WheelEvent) => (event.ctrlKey || screen.canvas.matches(":focus")) && gestures.scroll(event);
    screen.canvas.addEventListener("wheel", scroll, { passive: false });
    screen.canvas.addEventListener(
      "pointerdown",
      ({ pointerType }) => pointerType === "mouse" && screen.canvas.focus(),
    );
    this.#lightScheme.addEventListener("change", () => this.#adapt());
  }

  connectedCallback(): void {
    this.#sight.observe(this);
    this.#size.observe(this.#face.screen.canvas);
    this.#adapt();
  }

  disconnectedCallback(): void {
    this.#sight.disconnect();
    this.#size.disconnect();
    this.#isInView = false;
    this.#close();
  }

  attributeChangedCallback(name: string): void {
    if (name === "theme") {
      this.#adapt();
      return;
    }
    this.#close();
    this.#see(this.#isInView);
  }

  get generation(): bigint | undefined {
    return this.#show?.generation;
  }

  get isPlaying(): boolean {
    return this.#show?.playback.isPlaying ?? false;
  }

  play(): void {
    if (this.#show) this.#show.playback.isPlaying = true;
    else this.#playsAtFirst = true;
    this.#show?.refresh();
    this.#see(this.#isInView);
  }

  pause(): void {
    this.#playsAtFirst = this.#show ? undefined : false;
    this.#show?.pause();
  }

  step(): void {
    this.#show?.step();
  }

  reset(): void {
    this.#show?.reset();
  }

  fit(): void {
    this.#show?.fit();
  }

  #press(control: Control): void {
    const zoom = (steps: number) => this.#show?.move((view) => zoomed(view, steps));
    if (control === "toggle") this[this.isPlaying ? "pause" : "play"]();
    else if (control === "zoomIn") zoom(1);
    else if (control === "zoomOut") zoom(-1);
    else if (control === "openPage")
      this.#show?.openIn(this.#page).catch(({ message }) => this.#face.showError(message));
    else this[control]();
  }

  get #page(): URL {
    const given = this.getAttribute("page");
    const page = given ? new URL(given, document.baseURI) : undefined;
    // The attribute may have been written by a forum's user, and an address can be a script.
    return page && /^https?:$/.test(page.protocol) ? page : new URL("index.html", import.meta.url);
  }

  get #theme(): View["theme"] {
    const given = this.getAttribute("theme");
    return (given ? given === "light" : this.#lightScheme.matches) ? "light" : "dark";
  }

  #adapt(): void {
    this.#face.showTheme(this.#theme);
    this.#show?.adapt(this.#theme);
  }

  /** Nothing is fetched for a viewer until it first comes into view. */
  #see(isInView: boolean): void {
    const isNews = isInView !== this.#isInView;
    this.#isInView = isInView;
    if (isNews) this.#show?.setAwake(isInView);
    if (!isInView || this.#opening) return;
    this.#opening = new AbortController();
    const { signal } = this.#opening;
    this.#open(signal).catch((error) => signal.aborted || this.#fail(error.message));
  }

  async #input(): Promise<[bytes: Uint8Array, options: Options]> {
    const address = (text: string) => new URL(text, document.baseURI);
    const ruleFile = async (url: URL) => ({
      name: decodeURIComponent(url.pathname.replace(/.*\//, "")),
      bytes: await fetched(url),
    });
    const source = this.getAttribute("src");
    const [bytes, ruleFiles] = await Promise.all([
      source ? fetched(address(source)) : new TextEncoder().encode(textOf(this)),
      Promise.all((this.getAttribute("rules")?.match(/\S+/g) ?? []).map(address).map(ruleFile)),
    ]);
    const mebibytes = Number(this.getAttribute("memory"));
    return [bytes, { ruleFiles, memory: (mebibytes > 0 ? mebibytes : USUAL_MEBIBYTES) * 2 ** 20 }];
  }

  async #open(signal: AbortSignal): Promise<void> {
    this.#face.showError("");
    const input = await this.#input();
    const seat = await Seat.taken((message) => signal.aborted || this.#fail(message));
    if (signal.aborted) return seat.leave();
    signal.addEventListener("abort", () => seat.leave());
    const { comments, name, ...start } = await seat.call("open", ...input);
    if (signal.aborted) return;

    const script = scriptOf(comments, this.getAttribute("script") ?? "");
    const show = new Show(seat, this.#face, start, script);
    const startsItself = this.hasAttribute("autoplay") || script.autostart === true;
    const mayMove = !matchMedia("(prefers-reduced-motion: reduce)").matches;
    show.playback.isPlaying = this.#playsAtFirst ?? (startsItself && mayMove);
    this.#playsAtFirst = undefined;
    this.#face.screen.canvas.ariaLabel = name ?? "A pattern of cells";
    this.#show = show;
    this.#adapt();
    show.setAwake(this.#isInView);
  }

  /** Play tries again. */
  #fail(message: string): void {
    this.#close();
    this.#face.showError(message);
  }

  #close(): void {
    this.#show?.end();
    this.#show = undefined;
    this.#opening?.abort();
    this.#opening = undefined;
    this.#face.showRun(undefined, false);
  }
}

if (!customElements.get(TAG)) customElements.define(TAG, MacroLife);
