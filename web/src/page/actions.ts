// What buttons and keys do, apart from the edits. Where Golly has a key for it, that is the first.

import { cellSide, fitted, panned, scaleOfSide, zoomed } from "../shared/view.js";
import { type Action, ARROWS, SHIFTED_ARROWS } from "./action.js";
import { isAnalysisOpen, toggleAnalysis } from "./analysis.js";
import { askForRule, askForSoup, askForText, offerLink } from "./dialogs.js";
import { field, find } from "./dom.js";
import { paint } from "./drawing.js";
import { toggleFollowing } from "./follow.js";
import { dismiss } from "./messages.js";
import { chooseFiles } from "./opening.js";
import { showPicker } from "./picker.js";
import { savePattern, savePicture } from "./saving.js";
import { session } from "./session.js";
import { toggleTheme } from "./theme.js";
import { takeNextTool, takeTool } from "./tools.js";
import { showWorks } from "./works.js";

/** An arrow key moves the view by this share of its size, or with Shift by a cell. */
const PAN_SHARE = 1 / 10;
const SIDES_BY_KEY: Record<string, number> = { 1: 1, 2: 2, 4: 4, 8: 8, 6: 16 };

function pan(key: string): void {
  const [right, down] = ARROWS[key.slice(-1)] ?? [0, 0];
  session.move((view) => {
    const far = PAN_SHARE * Math.min(view.width, view.height);
    const pixels = key.startsWith("Shift") ? Math.max(1, cellSide(view.scale)) : far;
    return panned(view, right * pixels, down * pixels);
  });
}

function fit(): void {
  const { status, stillView, view } = session;
  if (!status) return;
  const drift = view.drift && { ...view.drift, generation: status.generation };
  session.view = { ...fitted(stillView, status.subject), drift };
}

function toggleFitting(): void {
  session.view = { ...session.stillView, staysFitted: !session.view.staysFitted };
}

function stop(): Promise<void> {
  dismiss();
  return session.call("stop");
}

function stopAndClose(): Promise<void> {
  if (isAnalysisOpen()) toggleAnalysis();
  return stop();
}

export const ACTIONS: Record<string, Action> = {
  toggle: { keys: ["Enter"], meaning: "Play or pause", run: () => session.call("toggle") },
  nextGeneration: { keys: ["Space"], meaning: "Next generation", run: () => session.call("step", "generation") },
  nextStep: { keys: ["n"], meaning: "Next step, at this speed", run: () => session.call("step", "step") },
  stepBack: { keys: [","], meaning: "Step back", run: () => session.call("stepBack") },
  stop: { run: stop },
  escape: { keys: ["Escape"], meaning: "Stop, and close Analyse", run: stopAndClose },
  reset: { keys: ["r"], meaning: "Reset", run: () => session.call("reset") },
  goTo: { keys: ["g"], meaning: "Go to a generation", run: () => field(document, "generation").select() },
  faster: { keys: ["+", "="], meaning: "Faster", run: () => session.call("changeSpeed", 1) },
  slower: { keys: ["-", "_"], meaning: "Slower", run: () => session.call("changeSpeed", -1) },
  double: { keys: ["d"], meaning: "Keep doubling the step", run: () => session.call("toggleDoubling") },
  pan: { keys: Object.keys(ARROWS), meaning: "Move the view", run: pan },
  nudge: { keys: SHIFTED_ARROWS, meaning: "Move by one cell", run: pan },
  zoomIn: { keys: ["]", "*"], meaning: "Zoom in", run: () => session.move((view) => zoomed(view, 1)) },
  zoomOut: { keys: ["[", "/"], meaning: "Zoom out", run: () => session.move((view) => zoomed(view, -1)) },
  scale: {
    keys: Object.keys(SIDES_BY_KEY),
    meaning: "Scale 1:1, 1:2, 1:4, 1:16 or 1:8",
    run: (key) => session.move((view) => ({ ...view, scale: scaleOfSide(SIDES_BY_KEY[key] ?? 1) })),
  },
  fit: { keys: ["f"], meaning: "Fit the pattern", run: fit },
  keepFitted: { keys: ["t"], meaning: "Keep it fitted", run: toggleFitting },
  middle: {
    keys: ["m"],
    meaning: "Go to the origin",
    run: () => session.move(() => ({ ...session.stillView, x: 0n, y: 0n })),
  },
  follow: { keys: ["s"], meaning: "Follow a spaceship", run: toggleFollowing },
  draw: { keys: ["F2"], meaning: "Draw", run: () => takeTool("draw") },
  erase: { run: () => takeTool("erase") },
  select: { keys: ["F4"], meaning: "Select", run: () => takeTool("select") },
  move: { run: () => takeTool("move") },
  nextTool: { keys: ["c"], meaning: "Next tool", run: takeNextTool },
  toggleCell: {
    keys: ["x"],
    meaning: "Toggle the cell in the middle",
    run: () => paint({ x: session.view.width >> 1, y: session.view.height >> 1 }),
  },
  undo: { keys: ["z", "Ctrl+z"], meaning: "Undo", run: () => session.call("undo") },
  redo: { keys: ["Z", "Ctrl+Z", "Ctrl+y"], meaning: "Redo", run: () => session.call("redo") },
  dropLaterEdits: { run: () => session.call("dropLaterEdits") },
  rule: { run: askForRule },
  patterns: { keys: ["p"], meaning: "Pick a pattern", run: () => showPicker("open") },
  works: { keys: ["w"], meaning: "Kept works", run: showWorks },
  open: { keys: ["Ctrl+o"], meaning: "Open a file", run: chooseFiles },
  pasteText: { run: askForText },
  soup: { run: askForSoup },
  empty: { run: () => session.open({ source: { kind: "empty" } }).then(() => takeTool("draw")) },
  saveRle: { keys: ["Ctrl+s"], meaning: "Save RLE", run: () => savePattern("rle") },
  saveMacrocell: { run: () => savePattern("macrocell") },
  savePng: { run: savePicture },
  share: { run: offerLink },
  analyse: { keys: ["i"], meaning: "Analyse", run: toggleAnalysis },
  theme: { keys: ["b"], meaning: "Light or dark", run: toggleTheme },
  keys: { keys: ["h", "?"], meaning: "These keys", run: () => find(HTMLDialogElement, "#keys").showModal() },
};
