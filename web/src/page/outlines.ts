// Draws the selection and the box of the floating piece over the canvas, and shows their controls.

import type { Rect } from "../engine/macrolife.js";
import { grown, intersection } from "../shared/areas.js";
import { brief } from "../shared/integers.js";
import { cellsInView, partsOf, pixelAt, type View } from "../shared/view.js";
import { find, setText } from "./dom.js";
import { session } from "./session.js";

const layer = find(SVGSVGElement, "#outlines");

/** Only the part near the view counts, as the rest may be beyond the range of floating point. */
function corners(area: Rect | undefined, view: View): string {
  const seen = cellsInView(view);
  const near = area && intersection(area, grown(seen, seen.width));
  if (!near) return "";
  const [right, bottom] = [near.left + near.width, near.top + near.height];
  const corner = (column: bigint, row: bigint) => {
    const { x, y } = pixelAt(view, partsOf(column), partsOf(row));
    return `${x.toFixed(1)},${y.toFixed(1)}`;
  };
  return [corner(near.left, near.top), corner(right, near.top), corner(right, bottom), corner(near.left, bottom)].join(
    " ",
  );
}

function draw(): void {
  const view = session.stillView;
  layer.setAttribute("viewBox", `0 0 ${view.width} ${view.height}`);
  for (const name of ["selection", "piece"] as const) {
    find(SVGPolygonElement, `.${name}`, layer).setAttribute("points", corners(session.outlines[name], view));
  }
}

function showControls(): void {
  const { selection, piece } = session.outlines;
  find(HTMLElement, "#selection").hidden = !selection || piece !== undefined;
  find(HTMLElement, "#piece").hidden = !piece;
  document.body.classList.toggle("with-outline", Boolean(selection ?? piece));
  if (selection) setText(find(HTMLElement, "#size"), `${brief(selection.width)} × ${brief(selection.height)}`);
}

export function connectOutlines(): void {
  session.addEventListener("frame", draw);
  session.addEventListener("outlines", draw);
  session.addEventListener("outlines", showControls);
}
