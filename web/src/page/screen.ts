// The canvas. It shows the last frame at once wherever the view has moved, and so never waits for the engine.

import { ratio } from "../shared/integers.js";
import type { Frame } from "../shared/protocol.js";
import { corner, partsInPixel, type View } from "../shared/view.js";
import { find, make } from "./dom.js";

/** A frame that is further from the view's scale than this is of no use. */
const MOST_SCALES_APART = 10;
/** The library draws no more pixels on a side. */
const LONGEST_SIDE = 16_384;

export const canvas = find(HTMLCanvasElement, "#field");
const lastPicture = make("canvas");

function contextOf(surface: HTMLCanvasElement): CanvasRenderingContext2D {
  const context = surface.getContext("2d");
  if (!context) throw new Error("this browser cannot draw on a canvas");
  return context;
}

function resize(surface: HTMLCanvasElement, { width, height }: View): void {
  if (surface.width !== width) surface.width = width;
  if (surface.height !== height) surface.height = height;
}

/** The size in pixels that are each a whole number of the device's, so that cells are even. */
export function wantedSize(): { width: number; height: number } {
  const density = devicePixelRatio / Math.max(1, Math.round(devicePixelRatio));
  const side = (length: number) => Math.max(1, Math.min(LONGEST_SIDE, Math.round(length * density)));
  return { width: side(canvas.clientWidth), height: side(canvas.clientHeight) };
}

export function pixelOf(event: MouseEvent): { x: number; y: number } {
  const density = canvas.width / canvas.clientWidth;
  return { x: Math.floor(event.clientX * density), y: Math.floor(event.clientY * density) };
}

export function keepFrame({ view, pixels }: Frame): void {
  resize(lastPicture, view);
  contextOf(lastPicture).putImageData(new ImageData(pixels, view.width, view.height), 0, 0);
}

/** `drawn` is the view of the frame that was last kept. */
export function show(view: View, drawn: View): void {
  resize(canvas, view);
  const context = contextOf(canvas);
  context.clearRect(0, 0, view.width, view.height);
  if (Math.abs(view.scale - drawn.scale) > MOST_SCALES_APART) return;
  const [parts, drawnParts] = [partsInPixel(view.scale), partsInPixel(drawn.scale)];
  const [left, top] = corner(view);
  const [drawnLeft, drawnTop] = corner(drawn);
  const x = ratio(drawnLeft * drawnParts - left * parts, parts);
  const y = ratio(drawnTop * drawnParts - top * parts, parts);
  const magnification = ratio(drawnParts, parts);
  context.imageSmoothingEnabled = magnification < 1;
  context.drawImage(lastPicture, x, y, drawn.width * magnification, drawn.height * magnification);
}

export function pictureAsPng(): Promise<Blob> {
  return new Promise((resolve, reject) => {
    lastPicture.toBlob((png) => (png ? resolve(png) : reject(new Error("The picture could not be made."))));
  });
}
