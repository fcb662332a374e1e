// Cells that float over the pattern until they are put down.

import { type Pattern, type Rect, Universe } from "../engine/macrolife.js";
import { around, lastCell, moved } from "../shared/areas.js";
import type { Cell } from "../shared/view.js";
import { freeing, lending } from "./freeing.js";

/** The library's names among squares and among hexagons, and where a square goes. */
const TURNS = {
  clockwise: { ofSquares: "rotate90", ofHexagons: "rotate60", map: ([x, y]: Cell): Cell => [-y, x] },
  anticlockwise: { ofSquares: "rotate270", ofHexagons: "rotate300", map: ([x, y]: Cell): Cell => [y, -x] },
  flipX: { ofSquares: "flip_x", ofHexagons: "flip_x", map: ([x, y]: Cell): Cell => [-x, y] },
  flipY: { ofSquares: "flip_y", ofHexagons: "flip_y", map: ([x, y]: Cell): Cell => [x, -y] },
};

export type Turn = keyof typeof TURNS;

export class Piece {
  /** Its cells, on an unbounded plane of their own. Moving the piece leaves them where they are there. */
  readonly life: Universe;
  /** Its box over the pattern, and the same on its own plane. */
  area: Rect;
  #box: Rect;

  /** `source` is the area that it was picked up from, which is cleared when it is put down. */
  constructor(
    cells: Pattern,
    box: Rect,
    readonly source?: Rect,
  ) {
    this.life = new Universe(cells);
    this.#box = box;
    this.area = box;
  }

  /** From its own plane to the pattern's. */
  get offset(): Cell {
    return [this.area.left - this.#box.left, this.area.top - this.#box.top];
  }

  centreOn([x, y]: Cell): void {
    this.area = { ...this.area, left: x - this.area.width / 2n, top: y - this.area.height / 2n };
  }

  /** About its middle. A box of hexagons would grow with each turn, so it shrinks to the cells. */
  turn(turn: Turn): void {
    const { life, area } = this;
    const { ofSquares, ofHexagons, map } = TURNS[turn];
    const { isHexagonal } = life;
    freeing((own) => life.restart(own(own(life.toPattern()).transform(isHexagonal ? ofHexagons : ofSquares))));
    const turnedBox = around(map([this.#box.left, this.#box.top]), map(lastCell(this.#box)));
    this.#box = (isHexagonal && life.bounds) || turnedBox;
    const { width, height } = this.#box;
    // Division rounds towards zero, so a turn back comes to the same place.
    this.area = moved({ ...area, width, height }, (area.width - width) / 2n, (area.height - height) / 2n);
  }

  /** To its next phase. */
  step(): void {
    const { life, offset } = this;
    life.advanceTo(life.generation + 1n);
    this.#box = life.bounds ?? this.#box;
    this.area = moved(this.#box, ...offset);
  }

  /** Its cells where they would be put down. The caller frees them. */
  placed(): Pattern {
    return lending(this.life.toPattern(), (cells) => cells.translate(...this.offset));
  }

  free(): void {
    this.life.free();
  }
}
