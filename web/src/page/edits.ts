// The actions on the selection and on the floating piece. Where Golly has a key for one, that is the first.

import { fitted } from "../shared/view.js";
import type { Building } from "../worker/building.js";
import { type Action, ARROWS, SHIFTED_ARROWS } from "./action.js";
import { mayOpenPiece, openPiece } from "./pasting.js";
import { showPicker } from "./picker.js";
import { copyCells, cutCells } from "./saving.js";
import { build, nudgePiece } from "./selecting.js";
import { session } from "./session.js";
import { pasteFromClipboard } from "./transfers.js";
import { runUntilChange, runUntilSettled } from "./until.js";

/** With Shift, an arrow key moves the piece by this many cells. */
const LONG_NUDGE = 10;

const hasPiece = () => session.outlines.piece !== undefined;
const hasSelection = () => session.outlines.selection !== undefined && !hasPiece();
const hasEither = () => hasSelection() || hasPiece();

function building(name: Building, keys: string[], meaning: string, isReady = hasSelection): Record<string, Action> {
  return { [name]: { keys, meaning, isReady, run: () => build(name) } };
}

function nudge(key: string): void {
  const [right, down] = ARROWS[key.slice(-1)] ?? [0, 0];
  const cells = key.startsWith("Shift") ? LONG_NUDGE : 1;
  nudgePiece(BigInt(right * cells), BigInt(down * cells));
}

function fitSelection(): void {
  const { selection } = session.outlines;
  if (selection) session.view = fitted(session.stillView, selection);
}

export const EDITS: Record<string, Action> = {
  ...building("selectAll", ["a", "Ctrl+a"], "Select all", () => !hasPiece()),
  deselect: {
    keys: ["k"],
    meaning: "Deselect",
    isReady: hasSelection,
    run: () => session.outline({ selection: undefined }),
  },
  shrink: { isReady: hasSelection, run: () => build("shrink") },
  shrinkAndFit: {
    keys: ["s"],
    meaning: "Shrink the selection, and fit it",
    isReady: hasSelection,
    run: () => build("shrink").then(fitSelection),
  },
  fitSelection: { keys: ["F"], meaning: "Fit the selection", isReady: hasSelection, run: fitSelection },
  cut: { keys: ["Ctrl+x"], meaning: "Cut", isReady: hasSelection, run: cutCells },
  copy: { keys: ["Ctrl+c"], meaning: "Copy the selection, or all", run: copyCells },
  paste: { keys: ["v"], meaning: "Paste, as Ctrl+v does", run: pasteFromClipboard },
  insert: { keys: ["P"], meaning: "Insert a pattern", run: () => showPicker("insert") },
  ...building("clear", ["Delete", "Backspace"], "Clear the selection"),
  ...building("clearOutside", ["Shift+Delete", "Shift+Backspace"], "Clear outside it"),
  clearMarks: { run: () => build("clearMarks") },
  ...building("fill", ["Ctrl+5", "5"], "Fill it at random"),
  ...building("advance", ["Ctrl+Space", "."], "Advance it alone"),
  ...building("lift", ["M"], "Pick it up"),
  ...building("clockwise", [">"], "Turn it or the piece clockwise", hasEither),
  ...building("anticlockwise", ["<"], "Turn anticlockwise", hasEither),
  ...building("flipX", ["x"], "Flip left and right", hasEither),
  ...building("flipY", ["y"], "Flip top and bottom", hasEither),
  nudgePiece: { keys: Object.keys(ARROWS), meaning: "Move the piece", isReady: hasPiece, run: nudge },
  shovePiece: { keys: SHIFTED_ARROWS, meaning: `Move it by ${LONG_NUDGE} cells`, isReady: hasPiece, run: nudge },
  ...building("stepPiece", ["Space"], "Its next phase", hasPiece),
  ...building("putDown", ["Enter"], "Put it down", hasPiece),
  ...building("dropPiece", ["Escape"], "Take it away", hasPiece),
  openPiece: { isReady: mayOpenPiece, run: openPiece },
  untilChange: { keys: ["u"], meaning: "Run until the selection changes", isReady: hasSelection, run: runUntilChange },
  untilSettled: { keys: ["U"], meaning: "Run until it settles", run: runUntilSettled },
};
