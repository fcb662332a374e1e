// What can be done to the selection and to the floating piece. It all works on the tree, and never cell by cell.

import { Pattern, type Rect, Universe } from "../engine/macrolife.js";
import { union } from "../shared/areas.js";
import { Refusal } from "../shared/channel.js";
import { grouped } from "../shared/integers.js";
import type { Editor, Paste } from "./editor.js";
import { freeing, lending } from "./freeing.js";
import { Piece, type Turn } from "./piece.js";

/** Random cells cannot be shared in a tree. These take some seconds. */
const MOST_FILLED_CELLS = 1n << 28n;
const FILL_DENSITY = 0.5;
/** Under a History or Super rule, the odd states are alive. */
const WITHOUT_MARKS = Uint8Array.from({ length: 256 }, (_, state) => state % 2);

export function selectionOf({ selection }: Editor): Rect {
  if (!selection) throw new Refusal("Nothing is selected.");
  return selection;
}

/** The cells of an area, on the unbounded plane. The caller frees them. */
function cellsIn(life: Universe, area: Rect): Pattern {
  return lending(life.crop(area), (cells) => life.adopt(cells));
}

function erase(life: Universe, area: Rect, paste: Paste): void {
  freeing((own) => paste(area, own(life.adopt(own(new Pattern())))));
}

/** Adds cells to those that are there. */
function overlay(life: Universe, cells: Pattern, paste: Paste): void {
  const { bounds } = cells;
  if (bounds) freeing((own) => paste(bounds, own(cells.union(own(cellsIn(life, bounds))))));
}

function lifted(editor: Editor): Piece {
  const area = selectionOf(editor);
  return lending(cellsIn(editor.timeline.life, area), (cells) => new Piece(cells, area, area));
}

function putDown(editor: Editor, piece: Piece): void {
  const { life } = editor.timeline;
  if (life.backgroundFlips && (life.generation - piece.life.generation) % 2n !== 0n) {
    throw new Refusal(
      "Empty space flips under this rule, and the piece has the other background. Go to its next phase.",
    );
  }
  editor.patch((paste) => {
    if (piece.source) erase(life, piece.source, paste);
    // The rule may have changed while the piece floated.
    freeing((own) => overlay(life, own(life.adopt(own(piece.placed()))), paste));
    if (piece.source) editor.selection = piece.area;
  });
}

/** Of the piece, or else of the selection. */
function turn(editor: Editor, how: Turn): void {
  if (editor.piece) {
    editor.piece.turn(how);
    return;
  }
  lending(lifted(editor), (piece) => {
    piece.turn(how);
    putDown(editor, piece);
  });
}

function clear(editor: Editor): void {
  editor.patch((paste) => erase(editor.timeline.life, selectionOf(editor), paste));
}

function clearOutside(editor: Editor): void {
  const { life } = editor.timeline;
  const { bounds } = life;
  if (bounds) lending(life.crop(selectionOf(editor)), (kept) => editor.patch((paste) => paste(bounds, kept)));
}

/** In the selection, or else everywhere. */
function clearMarks(editor: Editor): void {
  const { life } = editor.timeline;
  const area = editor.selection ?? life.bounds;
  if (!area || !life.hasMarks) return;
  freeing((own) => editor.patch((paste) => paste(area, own(own(life.crop(area)).mapStates(WITHOUT_MARKS)))));
}

function fill(editor: Editor): void {
  const { life } = editor.timeline;
  const area = life.partOnGrid(selectionOf(editor));
  if (area.width <= 0n || area.height <= 0n) throw new Refusal("The selection lies off the grid.");
  if (area.width * area.height > MOST_FILLED_CELLS) {
    throw new Refusal(`Up to ${grouped(MOST_FILLED_CELLS)} cells can be filled at random. Select fewer.`);
  }
  const [seed = 0n] = crypto.getRandomValues(new BigUint64Array(1));
  freeing((own) => {
    const soup = own(life.adopt(own(Pattern.soup(area, FILL_DENSITY, seed))));
    const phased = own(new Universe(soup));
    // Where the background flips, only cells of an odd generation go with those of another.
    if (life.backgroundFlips && life.generation % 2n !== 0n) phased.advanceTo(1n);
    editor.patch((paste) => paste(area, own(phased.toPattern())));
  });
}

/** The selection grows to hold what comes of it. Where the background flips, it goes on to the same one. */
function advance(editor: Editor): void {
  const { life } = editor.timeline;
  const area = selectionOf(editor);
  freeing((own) => {
    const alone = own(new Universe(own(life.crop(area))));
    alone.advanceTo(alone.generation + (life.backgroundFlips ? 2n : 1n));
    editor.patch((paste) => {
      erase(life, area, paste);
      overlay(life, own(life.adopt(own(alone.toPattern()))), paste);
      editor.selection = union(area, alone.bounds ?? area);
    });
  });
}

function selectAll(editor: Editor): void {
  editor.selection = editor.timeline.life.bounds;
  if (!editor.selection) throw new Refusal("There are no cells to select.");
}

function shrink(editor: Editor): void {
  const bounds = lending(editor.timeline.life.crop(selectionOf(editor)), (cells) => cells.bounds);
  if (!bounds) throw new Refusal("The selection has no cells.");
  editor.selection = bounds;
}

export const BUILDING = {
  selectAll,
  shrink,
  clear,
  clearOutside,
  clearMarks,
  fill,
  advance,
  clockwise: (editor: Editor) => turn(editor, "clockwise"),
  anticlockwise: (editor: Editor) => turn(editor, "anticlockwise"),
  flipX: (editor: Editor) => turn(editor, "flipX"),
  flipY: (editor: Editor) => turn(editor, "flipY"),
  lift: (editor: Editor) => {
    editor.piece = lifted(editor);
  },
  stepPiece: (editor: Editor) => editor.piece?.step(),
  putDown: (editor: Editor) => {
    if (editor.piece) putDown(editor, editor.piece);
    editor.piece = undefined;
  },
  dropPiece: (editor: Editor) => {
    editor.piece = undefined;
  },
};

export type Building = keyof typeof BUILDING;
