// The population over time, as a picture. Its numbers may be beyond the range of floating point.

import { brief, grouped, log10, ratio } from "../shared/integers.js";
import type { Sample } from "../shared/protocol.js";

const SIZE = { width: 370, height: 220 };
/** The rest is for the labels. */
const FRAME = { left: 62, right: 364, top: 8, bottom: 196 };
const LABEL_GAP = 6;
const LABEL_HEIGHT = 10;

function shape(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]): SVGElement {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

function label(text: string, x: number, y: number, anchor: "start" | "middle" | "end"): SVGElement {
  return shape("text", { x, y, "text-anchor": anchor }, text);
}

/** How far along an axis from 0 to `most` a value lies. */
function share(value: bigint, most: bigint, isLogarithmic: boolean): number {
  if (most === 0n) return 0;
  return isLogarithmic ? log10(value + 1n) / log10(most + 1n) : ratio(value, most);
}

export function plot(samples: Sample[], isLogarithmic: boolean): SVGElement {
  const { left, right, top, bottom } = FRAME;
  const first = samples[0]?.generation ?? 0n;
  const last = samples.at(-1) ?? { generation: 0n, population: 0n, countedTo: 0n };
  const isSampled = last.countedTo < last.generation;
  let most = 0n;
  for (const { population } of samples) {
    if (population > most) most = population;
  }
  const points = samples.map(({ generation, population }) => {
    const x = left + (right - left) * share(generation - first, last.generation - first, isLogarithmic);
    const y = bottom - (bottom - top) * share(population, most, isLogarithmic);
    return `${x.toFixed(1)},${y.toFixed(1)}`;
  });
  const peak = isSampled ? "sampled, the highest sample is" : "at most";
  const axis = ["generation", isLogarithmic && "log-log", isSampled && "sampled"].filter(Boolean).join(", ");
  const summary = `Population up to generation ${grouped(last.generation)}: ${peak} ${grouped(most)}, and then ${grouped(last.population)}`;
  const below = bottom + LABEL_GAP + LABEL_HEIGHT;
  return shape(
    "svg",
    { class: "plot", viewBox: `0 0 ${SIZE.width} ${SIZE.height}`, role: "img", "aria-label": summary },
    shape("path", { d: `M${right} ${top}H${left}V${bottom}H${right}` }),
    shape("polyline", { points: points.join(" ") }),
    label(brief(most), left - LABEL_GAP, top + LABEL_HEIGHT / 2, "end"),
    label("0", left - LABEL_GAP, bottom, "end"),
    label(brief(first), left, below, "start"),
    label(axis, (left + right) / 2, below, "middle"),
    label(brief(last.generation), right, below, "end"),
  );
}
