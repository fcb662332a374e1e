/** The element `<macro-life>`. Importing the module defines it. */
export interface MacroLifeElement extends HTMLElement {
  /** The one that is shown. There is none until the pattern is open, which waits until it comes into view. */
  readonly generation: bigint | undefined;
  readonly isPlaying: boolean;
  play(): void;
  pause(): void;
  /** Pauses, and goes on by a generation, or by the script's `STEP`. */
  step(): void;
  /** Pauses, and goes back to the first generation and the first view. */
  reset(): void;
  fit(): void;
}

declare global {
  interface HTMLElementTagNameMap {
    "macro-life": MacroLifeElement;
  }
}
