// The population over time, as a picture. Its numbers may be beyond the range of floating point.

import { brief, greater, grouped } from "../shared/integers.js";
import type { Sample } from "../shared/protocol.js";
import { Axis } from "./axis.js";
import { make, shape } from "./dom.js";

const SIZE = { width: 370, height: 236 };
/** The rest is for the labels. */
const FRAME = { left: 62, right: 364, top: 8, bottom: 196 };
const LABEL_GAP = 6;
const LABEL_HEIGHT = 10;
/** Ticks are at least this far apart, across and down, so that their labels do not touch. */
const TICK_GAPS = { across: 68, down: 20 };

function label(text: string, x: number, y: number, anchor: "start" | "middle" | "end"): SVGElement {
  return shape("text", { x, y, "text-anchor": anchor }, text);
}

/** The ticks that have room, each with its distance from the start of an axis of this length. */
function spacedTicks(axis: Axis, length: number, gap: number): [value: bigint, distance: number][] {
  const spaced: [bigint, number][] = [];
  for (const value of axis.ticks()) {
    const [distance, before] = [length * axis.share(value), spaced.at(-1)?.[1] ?? gap / -3];
    if (distance - before >= gap && length - distance >= gap) spaced.push([value, distance]);
  }
  return spaced;
}

function scales(time: Axis, count: Axis): SVGElement[] {
  const { left, right, top, bottom } = FRAME;
  const below = bottom + LABEL_GAP + LABEL_HEIGHT;
  const beside = (value: bigint, y: number) => label(brief(value), left - LABEL_GAP, y + LABEL_HEIGHT / 3, "end");
  return [
    shape("path", { d: `M${right} ${top}H${left}V${bottom}H${right}` }),
    ...spacedTicks(time, right - left, TICK_GAPS.across).flatMap(([value, distance]) => [
      shape("path", { class: "tick", d: `M${left + distance} ${top}V${bottom}` }),
      label(brief(value), left + distance, below, "middle"),
    ]),
    ...spacedTicks(count, bottom - top, TICK_GAPS.down).flatMap(([value, distance]) => [
      shape("path", { class: "tick", d: `M${left} ${bottom - distance}H${right}` }),
      beside(value, bottom - distance),
    ]),
    beside(count.last, top),
    beside(0n, bottom),
    label(brief(time.first), left, below, "middle"),
    label(brief(time.last), right, below, "end"),
  ];
}

interface Point {
  sample: Sample;
  x: number;
  y: number;
}

/** A line that gives the values of the point which the pointer is nearest to, and at first of the last. */
function readout(picture: SVGElement, points: Point[]): HTMLElement {
  const [line, dot] = [make("output"), shape("circle", { r: 3 })];
  const show = ({ sample, x, y }: Point) => {
    line.textContent = `Generation ${grouped(sample.generation)}: ${grouped(sample.population)}`;
    dot.setAttribute("transform", `translate(${x} ${y})`);
  };
  const last = points.at(-1);
  if (!last) return line;
  const follow = (event: PointerEvent) => {
    const { left, width } = picture.getBoundingClientRect();
    const distance = ({ x }: Point) => Math.abs(x - ((event.clientX - left) / width) * SIZE.width);
    show(points.reduce((nearest, point) => (distance(point) < distance(nearest) ? point : nearest)));
  };
  picture.append(dot);
  picture.addEventListener("pointermove", follow);
  picture.addEventListener("pointerdown", follow);
  show(last);
  return line;
}

export function plot(samples: Sample[], isLogarithmic: boolean): Element[] {
  const { left, right, top, bottom } = FRAME;
  const last = samples.at(-1) ?? { generation: 0n, population: 0n, countedTo: 0n };
  const isSampled = last.countedTo < last.generation;
  const most = samples.map(({ population }) => population).reduce(greater, 0n);
  const time = new Axis(samples[0]?.generation ?? 0n, last.generation, isLogarithmic);
  const count = new Axis(0n, most, isLogarithmic);
  const points = samples.map((sample) => ({
    sample,
    x: left + (right - left) * time.share(sample.generation),
    y: bottom - (bottom - top) * count.share(sample.population),
  }));
  const peak = isSampled ? "sampled, the highest sample is" : "at most";
  const title = ["generation", isLogarithmic && "log-log", isSampled && "sampled"].filter(Boolean).join(", ");
  const summary = `Population up to generation ${grouped(last.generation)}: ${peak} ${grouped(most)}, and then ${grouped(last.population)}`;
  const picture = shape(
    "svg",
    { class: "plot", viewBox: `0 0 ${SIZE.width} ${SIZE.height}`, role: "img", "aria-label": summary },
    ...scales(time, count),
    shape("polyline", { points: points.map(({ x, y }) => `${x.toFixed(1)},${y.toFixed(1)}`).join(" ") }),
    label(title, (left + right) / 2, SIZE.height - LABEL_GAP, "middle"),
  );
  return [picture, readout(picture, points)];
}
