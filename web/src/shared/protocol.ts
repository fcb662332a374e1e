// What the page and the engine's worker tell each other.

import type { RuleFile } from "../engine/macrolife.js";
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
}

/** What a pattern's file says of it. */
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

export type EngineEvent = { frame: Frame } | { about: About } | { warning: string } | { isKept: boolean };

export interface Sample {
  generation: bigint;
  population: bigint;
}
