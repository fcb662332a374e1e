// Starts the page.

import { connectAnalysis } from "./analysis.js";
import { connectControls } from "./controls.js";
import { connectDialogs } from "./dialogs.js";
import { openAddress } from "./link.js";
import { connectLists } from "./lists.js";
import { attempt } from "./messages.js";
import { connectOpening } from "./opening.js";
import { connectOutlines } from "./outlines.js";
import { connectPalette } from "./palette.js";
import { connectPointer } from "./pointer.js";
import { connectReadout } from "./readout.js";
import { canvas, screen } from "./screen.js";
import { connectScrubber } from "./scrubber.js";
import { session } from "./session.js";
import { connectTheme } from "./theme.js";
import { takeTool } from "./tools.js";
import { connectTransfers } from "./transfers.js";
import { connectWorks } from "./works.js";

const started = session.start();
connectTheme();
connectReadout();
connectControls();
connectDialogs();
connectLists();
connectPointer();
connectOpening();
connectTransfers();
connectAnalysis();
connectWorks();
connectPalette();
connectOutlines();
connectScrubber();
takeTool("move");
canvas.focus();

new ResizeObserver(() => {
  session.view = { ...session.view, ...screen.wantedSize() };
}).observe(canvas);
addEventListener("hashchange", () => attempt(openAddress));

attempt(async () => {
  const isNew = await started;
  if (await openAddress()) return;
  if (isNew && !matchMedia("(prefers-reduced-motion: reduce)").matches) await session.call("play");
});
