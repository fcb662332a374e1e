// Shows the engine's status, in the figures and on the controls.

import { brief, grouped } from "../shared/integers.js";
import type { Status } from "../shared/protocol.js";
import { SLOWEST, speedText } from "../shared/speed.js";
import { scaleText } from "../shared/view.js";
import { Axis } from "./axis.js";
import { buttonFor, find, setText } from "./dom.js";
import { session } from "./session.js";

/** A jump that ends sooner shows no progress. */
const PATIENCE_MILLISECONDS = 250;

const jumpCard = find(HTMLElement, "#jump");
let jumpTimer: number | undefined;

function showFigure(name: string, text: string): void {
  setText(find(HTMLElement, `#${name}`), text);
}

function showJump({ jump, generation }: Status): void {
  if (!jump) {
    clearTimeout(jumpTimer);
    jumpTimer = undefined;
    jumpCard.hidden = true;
    return;
  }
  jumpTimer ??= setTimeout(() => jumpCard.removeAttribute("hidden"), PATIENCE_MILLISECONDS);
  setText(find(HTMLElement, "span", jumpCard), `Going to generation ${brief(jump.to)}`);
  // Hashlife speeds up as it goes, so a long jump is on a log scale. Until its first step ends, the bar only shows life.
  const bar = find(HTMLProgressElement, "progress", jumpCard);
  if (generation > jump.from) bar.value = new Axis(jump.from, jump.to).share(generation);
  else bar.removeAttribute("value");
}

function showControls(status: Status): void {
  const toggle = buttonFor("toggle");
  const label = status.isPlaying || (status.jump && !jumpCard.hidden) ? "Pause" : "Play";
  if (toggle.ariaLabel !== label) {
    toggle.ariaLabel = label;
    find(SVGUseElement, "use", toggle).setAttribute("href", `icons.svg#${label.toLowerCase()}`);
  }
  buttonFor("undo").disabled = !status.canUndo;
  buttonFor("redo").disabled = !status.canRedo;
  buttonFor("slower").disabled = status.speed === SLOWEST;
  buttonFor("double").ariaPressed = String(status.isDoubling);
  buttonFor("follow").ariaPressed = String(session.view.drift !== undefined);
  buttonFor("fit").classList.toggle("lit", session.view.staysFitted === true);
  buttonFor("dropLaterEdits").hidden = status.laterEdits === 0;
  buttonFor("clearMarks").hidden = !status.hasMarks;
}

export function connectReadout(): void {
  session.addEventListener("about", () => {
    showFigure("title", session.about.title);
    document.title = `${session.about.title} - macrolife`;
  });
  session.addEventListener("frame", () => {
    const { status } = session;
    if (!status) return;
    showFigure("generation", grouped(status.generation));
    showFigure("population", grouped(status.population));
    showFigure("rule", status.rule);
    showFigure("scale", scaleText(session.stillView.scale));
    showFigure("speed", speedText(status.speed));
    showJump(status);
    showControls(status);
  });
}
