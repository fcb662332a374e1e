// What the page and the engine's worker tell each other.

import type { Rect, RuleFile } from "../engine/macrolife.js";
import type { Scene, View } from "./view.js";

export type Source =
  /** `entry` is the pattern to take from a zip file. */
  | { kind: "file"; name: string; bytes: Uint8Array; entry?: string }
  | { kind: "name"; name: string }
  | { kind: "soup"; side: number; density: number; seed: string }
  | { kind: "empty" };

/** A soup, and an empty field, keep the current rule. */
export interface Opening {
  source: Source;
  ruleFiles?: RuleFile[];
}

export interface RuleFacts {
  rule: string;
  /** One for each state. */
  colours: string[];
  hasMarks: boolean;
  isHexagonal: boolean;
}

/** The pattern's side of a status, which is the same until its cells change. */
export interface Facts extends Scene, RuleFacts {
  population: bigint;
}

/** The selection, and the box of the piece that floats over the cells. */
export interface Outlines {
  selection?: Rect;
  piece?: Rect;
}

export interface Status extends Facts {
  isPlaying: boolean;
  speed: number;
  isDoubling: boolean;
  /** Present while the user waits for a generation. */
  jump?: { from: bigint; to: bigint };
  canUndo: boolean;
  canRedo: boolean;
  /** A new number whenever the cells change other than by running. */
  edition: number;
  /** How many edits a run would replay. */
  laterEdits: number;
  /** The start, and the furthest generation that has been reached. */
  span: { first: bigint; last: bigint };
}

/** A work's name, and what its file says of it. */
export interface About {
  title: string;
  comments: string[];
}

/** The worker sends the next one only when it hears that this has been shown. */
export interface Frame {
  status: Status;
  view: View;
  pixels: Uint8ClampedArray<ArrayBuffer>;
}

/** A work, as the list shows it. One from format version 2 has no generation or rule until it is next kept. */
export interface Summary {
  id: string;
  name: string;
  /** In milliseconds since 1970. */
  usedAt: number;
  generation?: bigint;
  rule?: string;
}

export interface Listed extends Summary {
  isKept: boolean;
  isPresent?: boolean;
}

/** With "playing", all that is not kept is the last moments of play. */
export type Keeping = "kept" | "keeping" | "playing" | "failed";

export type EngineEvent =
  | { frame: Frame }
  /** Another work has come, or the view had nothing in it. */
  | { view: View; showing: number }
  /** The id is absent until there is something to keep. */
  | { about: About; keptId: string | undefined }
  | { outlines: Outlines }
  | { keeping: Keeping }
  | { notice: string }
  | { warning: string }
  /** This warning no longer holds. */
  | { retraction: string };

/** Macrocell text of some or all of the cells, and the box around all. */
export interface Copy {
  bytes: Uint8Array;
  generation: bigint;
  isWhole: boolean;
  subject: Rect;
  /** The generation of the next edit that a run would replay. */
  nextEdit?: bigint;
}

export interface Sample {
  generation: bigint;
  population: bigint;
  /** Every generation up to this one has been counted. */
  countedTo: bigint;
}
