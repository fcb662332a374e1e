// A canvas. It shows the last frame at once wherever the view has moved, and so never waits for the engine.

import { ratio } from "../shared/integers.js";
import { corner, type Pixel, partsInPixel, pixelAt, type View } from "../shared/view.js";
import { make } from "./dom.js";

/** A frame that is further from the view's scale than this is of no use. */
const MOST_SCALES_APART = 10;
/** The library draws no more pixels on a side. */
const LONGEST_SIDE = 16_384;

function contextOf(surface: HTMLCanvasElement): CanvasRenderingContext2D {
  const context = surface.getContext("2d");
  if (!context) throw new Error("this browser cannot draw on a canvas");
  return context;
}

function resize(surface: HTMLCanvasElement, { width, height }: View): void {
  if (surface.width !== width) surface.width = width;
  if (surface.height !== height) surface.height = height;
}

export class Screen {
  readonly #lastPicture = make("canvas");

  constructor(readonly canvas: HTMLCanvasElement) {}

  /** The size in pixels that are each a whole number of the device's, so that cells are even. */
  wantedSize(): { width: number; height: number } {
    const density = devicePixelRatio / Math.max(1, Math.round(devicePixelRatio));
    const side = (length: number) => Math.max(1, Math.min(LONGEST_SIDE, Math.round(length * density)));
    return { width: side(this.canvas.clientWidth), height: side(this.canvas.clientHeight) };
  }

  pixelOf({ clientX, clientY }: MouseEvent): Pixel {
    const { left, top, width } = this.canvas.getBoundingClientRect();
    const density = this.canvas.width / width;
    return { x: Math.floor((clientX - left) * density), y: Math.floor((clientY - top) * density) };
  }

  keep(view: View, pixels: Uint8ClampedArray<ArrayBuffer>): void {
    resize(this.#lastPicture, view);
    contextOf(this.#lastPicture).putImageData(new ImageData(pixels, view.width, view.height), 0, 0);
  }

  /** `drawn` is the view of the frame that was last kept. */
  show(view: View, drawn: View): void {
    resize(this.canvas, view);
    const context = contextOf(this.canvas);
    context.clearRect(0, 0, view.width, view.height);
    if (Math.abs(view.scale - drawn.scale) > MOST_SCALES_APART) return;
    const drawnParts = partsInPixel(drawn.scale);
    const magnification = ratio(drawnParts, partsInPixel(view.scale));
    // One place is brought from where it was drawn to where it is now.
    const [left, top] = corner(drawn);
    const place = [left * drawnParts, top * drawnParts] as const;
    const [before, now] = [pixelAt(drawn, ...place), pixelAt(view, ...place)];
    const [x, y] = [now.x - before.x * magnification, now.y - before.y * magnification];
    context.imageSmoothingEnabled = magnification < 1;
    context.drawImage(this.#lastPicture, x, y, drawn.width * magnification, drawn.height * magnification);
  }

  png(): Promise<Blob> {
    return new Promise((resolve, reject) => {
      this.#lastPicture.toBlob((png) => (png ? resolve(png) : reject(new Error("The picture could not be made."))));
    });
  }
}
