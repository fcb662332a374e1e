// What the page and the engine's worker tell each other.

import type { Rect, RuleFile } from "../engine/macrolife.js";
import type { Scene, View } from "./view.js";

export type Source =
  | { kind: "file"; name: string; bytes: Uint8Array }
  | { kind: "name"; name: string }
  | { kind: "soup"; side: number; density: number; seed: string }
  | { kind: "empty" };

/** A soup, and an empty field, keep the current rule. */
export interface Opening {
  source: Source;
  ruleFiles?: RuleFile[];
  /** Those that come with the page. They are for this pattern, and take the place of none of the user's. */
  bundled?: RuleFile[];
}

/** The pattern's side of a status, which is the same until its cells change. */
export interface Facts extends Scene {
  population: bigint;
  rule: string;
  states: number;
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
  /** Another work has come. */
  | { view: View; showing: number }
  /** The id is absent until there is something to keep. */
  | { about: About; keptId: string | undefined }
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
}

export interface Sample {
  generation: bigint;
  population: bigint;
  /** Every generation up to this one has been counted. */
  countedTo: bigint;
}
