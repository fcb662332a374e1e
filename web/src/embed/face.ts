// What an embedded viewer shows, within its shadow root.

import { grouped } from "../shared/integers.js";
import { cellSide, partsOf, pixelAt, type View } from "../shared/view.js";
import { button, make, setText, shape } from "../viewer/dom.js";
import { Screen } from "../viewer/screen.js";
import type { Label } from "./script.js";

/** `web/bundle.js` puts in `style.css`, and the path of each of the page's icons. */
declare const STYLE: string;
declare const ICONS: Record<string, string>;

/** A label's text has this size at its own zoom. It grows and shrinks with the cells, and shows within this factor. */
const LABEL_PIXELS = 16;
const LABEL_RANGE = 4;

const CONTROLS = {
  reset: ["Reset", "reset"],
  toggle: ["Play", "play"],
  step: ["Step", "step"],
  zoomOut: ["Zoom out", "minus"],
  zoomIn: ["Zoom in", "plus"],
  fit: ["Fit", "fit"],
  openPage: ["Open in the full page", "leave"],
} as const;

export type Control = keyof typeof CONTROLS;

// A sheet that is made so is allowed even where a site forbids inline styles.
const sheet = new CSSStyleSheet();
sheet.replaceSync(STYLE);

function dress(control: HTMLElement, name: string, icon: string): void {
  control.ariaLabel = name;
  control.title = name;
  const picture = shape(
    "svg",
    { viewBox: "0 0 24 24", "aria-hidden": "true" },
    shape("path", { d: ICONS[icon] ?? "" }),
  );
  control.replaceChildren(picture);
}

export class Face {
  readonly screen = new Screen(make("canvas"));
  readonly #frame = make("div");
  readonly #labels = Object.assign(make("div"), { className: "labels" });
  readonly #message = Object.assign(make("p"), { role: "alert", hidden: true });
  readonly #generation = Object.assign(make("span"), { className: "generation", title: "Generation" });
  readonly #toggle: HTMLElement;

  constructor(root: ShadowRoot, press: (control: Control) => void) {
    const controls = (...names: Control[]) =>
      names.map((name) => {
        const control = button(() => press(name));
        const [label, icon] = CONTROLS[name];
        dress(control, label, icon);
        return control;
      });
    const running = controls("reset", "toggle", "step");
    this.#toggle = running[1] as HTMLElement;
    Object.assign(this.screen.canvas, { tabIndex: 0, role: "img" });
    this.#frame.className = "frame";
    this.#frame.append(
      Object.assign(make("div", this.screen.canvas, this.#labels, this.#message), { className: "field" }),
      make("footer", ...running, this.#generation, ...controls("zoomOut", "zoomIn", "fit", "openPage")),
    );
    root.adoptedStyleSheets = [sheet];
    root.append(this.#frame);
  }

  showTheme(theme: View["theme"]): void {
    this.#frame.dataset.theme = theme;
  }

  showError(message: string): void {
    this.#message.textContent = message;
    this.#message.hidden = message === "";
  }

  showRun(generation: bigint | undefined, isPlaying: boolean): void {
    setText(this.#generation, generation === undefined ? "" : grouped(generation));
    const name = isPlaying ? "Pause" : "Play";
    if (this.#toggle.ariaLabel !== name) dress(this.#toggle, name, name.toLowerCase());
  }

  showLabels(labels: Label[], view: View): void {
    const shown = labels.flatMap(({ x, y, zoom, text }) => {
      const size = cellSide(view.scale) / zoom;
      if (size > LABEL_RANGE || size < 1 / LABEL_RANGE) return [];
      const middle = pixelAt(view, partsOf(x + 0.5), partsOf(y + 0.5));
      const label = make("span", text);
      label.style.left = `${(100 * middle.x) / view.width}%`;
      label.style.top = `${(100 * middle.y) / view.height}%`;
      label.style.fontSize = `${LABEL_PIXELS * size}px`;
      return [label];
    });
    this.#labels.replaceChildren(...shown);
  }
}
