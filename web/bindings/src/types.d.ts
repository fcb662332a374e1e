/** An exact integer. Text may also be written as `1e12` or `2^100`, and a number must be a safe integer. */
export type Integer = bigint | number | string;

/** What is thrown for bad input or a limit. After any other exception the module must be loaded again. */
export interface Failure extends Error {
  kind: "io" | "syntax" | "rule" | "invalid" | "too_large" | "memory" | "deadline" | "cancelled";
}

export interface RuleFile {
  /** With its extension, such as `WireWorld.rule`. */
  name: string;
  bytes: Uint8Array;
}

export interface Options {
  /** Takes the place of a file's own rule. */
  rule?: string;
  /** WireWorld needs none. */
  ruleFiles?: RuleFile[];
  /** A cap in bytes. The default, and the most, is 1 GiB. */
  memory?: number;
}

/** x grows to the right and y downwards. */
export interface Rect {
  left: bigint;
  top: bigint;
  width: bigint;
  height: bigint;
}

export interface Viewport {
  /** A cell's side is 2 to this power pixels, rounded to a whole number of them if it is at least one. */
  zoom: number;
  /** The first pixel, counted from the corner of the cell (0, 0). */
  left: Integer;
  top: Integer;
  width: number;
  height: number;
  theme?: "dark" | "light";
  /** Draws each row half a cell to the left of the one above it. The place in the middle is the same as for squares. */
  hexagons?: boolean;
  /** Red, green and blue. With it, only the cells are drawn over what is there, each half in this colour. */
  tint?: Uint8Array;
}

export interface Occurrence {
  generation: bigint;
  /** That of a cycle. */
  period?: bigint;
}

export interface Written {
  bytes: Uint8Array<ArrayBuffer>;
  /** What the format could not hold, or Golly will not read. */
  notes: string[];
}

export interface ObjectCount {
  apgcode?: string;
  name?: string;
  count: bigint;
  population: bigint;
  /** Its cells, under a rule that has no apgcodes. */
  rle?: string;
}

export interface Census {
  generation: bigint;
  objects: ObjectCount[];
  unidentifiedCells: bigint;
}

/** The keys of `macrolife identify --json`, as far as they apply to the kind. */
export interface Identity {
  kind: string;
  name?: string;
  apgcode?: string;
  period?: bigint;
  dx?: bigint;
  dy?: bigint;
  speed?: string;
  emits: ObjectCount[];
  leaves: ObjectCount[];
  lifespan?: bigint;
  settledBy?: bigint;
  finalPopulation?: bigint;
  fate?: string;
  searched?: bigint;
  estimate?: { growth: string; generation: bigint; population: bigint };
  figures?: {
    minPopulation: bigint;
    maxPopulation: bigint;
    heat: number;
    volatility?: number;
    mod: bigint;
    width: bigint;
    height: bigint;
    symmetry: string;
  };
}
