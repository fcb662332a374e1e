// What a button or a key does.

export interface Action {
  /** Those that have keys say what they do. */
  keys?: string[];
  meaning?: string;
  /** While this is false its buttons are disabled, and its keys go to the next action that has them. */
  isReady?(): boolean;
  run(key: string): unknown;
}

export const ARROWS: Record<string, [right: number, down: number]> = {
  "←": [-1, 0],
  "→": [1, 0],
  "↑": [0, -1],
  "↓": [0, 1],
};

export const SHIFTED_ARROWS = Object.keys(ARROWS).map((arrow) => `Shift+${arrow}`);
