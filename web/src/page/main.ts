// Starts the page.

import { connectAnalysis } from "./analysis.js";
import { connectControls } from "./controls.js";
import { connectDialogs } from "./dialogs.js";
import { connectDrawing, takeTool } from "./drawing.js";
import { connectFollowing } from "./follow.js";
import { isLinked, openLink } from "./link.js";
import { attempt } from "./messages.js";
import { connectOpening } from "./opening.js";
import { connectPointer } from "./pointer.js";
import { connectReadout } from "./readout.js";
import { canvas, wantedSize } from "./screen.js";
import { session } from "./session.js";
import { connectTheme } from "./theme.js";
import { connectWorks } from "./works.js";

const started = session.start();
connectTheme();
connectReadout();
connectControls();
connectDialogs();
connectPointer();
connectOpening();
connectAnalysis();
connectFollowing();
connectWorks();
connectDrawing();
takeTool("move");
canvas.focus();

addEventListener("resize", () => {
  session.view = { ...session.view, ...wantedSize() };
});
addEventListener("hashchange", () => isLinked() && attempt(openLink));

attempt(async () => {
  const isNew = await started;
  if (isLinked()) await openLink();
  else if (isNew && !matchMedia("(prefers-reduced-motion: reduce)").matches) await session.call("play");
});
