// Cells at one generation, as a pattern or as its text.

import { type Options, Pattern } from "../engine/macrolife.js";
import { lending } from "./freeing.js";
import type { StoredCells } from "./shelf.js";

/** Once it has been written it holds only the text, so that many edits do not fill the engine's memory. */
export class Snapshot {
  readonly generation: bigint;
  readonly rule: string;
  #cells: Pattern | Uint8Array;

  private constructor(cells: Pattern | Uint8Array, generation: bigint, rule: string) {
    this.#cells = cells;
    this.generation = generation;
    this.rule = rule;
  }

  /** Takes over the pattern. */
  static of(pattern: Pattern): Snapshot {
    return new Snapshot(pattern, pattern.generation, pattern.rule);
  }

  static restored({ bytes, generation, rule }: StoredCells, options: Options): Snapshot {
    if (generation !== undefined && rule !== undefined) return new Snapshot(bytes, generation, rule);
    return lending(Pattern.read(bytes, options), (pattern) => new Snapshot(bytes, pattern.generation, pattern.rule));
  }

  /** The caller frees it. */
  pattern(options: Options): Pattern {
    return this.#cells instanceof Pattern ? this.#cells.clone() : Pattern.read(this.#cells, options);
  }

  stored(): StoredCells {
    if (this.#cells instanceof Pattern) {
      const { bytes } = this.#cells.write("macrocell");
      this.#cells.free();
      this.#cells = bytes;
    }
    return { bytes: this.#cells, generation: this.generation, rule: this.rule };
  }

  free(): void {
    if (this.#cells instanceof Pattern) this.#cells.free();
  }
}
