// Makes the view fly along with a spaceship, a puffer or a rake, at just its velocity.

import type { Identity } from "../engine/macrolife.js";
import { cellsInView, fitted } from "../shared/view.js";
import { Errand } from "./inquiry.js";
import { mention } from "./messages.js";
import { session } from "./session.js";

const ADVICE = "Zoom in until a spaceship is alone in view.";

const errand = new Errand();

function moves({ dx, dy }: Identity): boolean {
  return Boolean(dx || dy);
}

/** What is in view comes first, and then the whole pattern. */
export async function toggleFollowing(): Promise<void> {
  const { status, stillView } = session;
  if (!status || errand.isUnderWay) return errand.cancel();
  if (session.view.drift) {
    session.view = stillView;
    return;
  }
  errand.say("Looking for a spaceship…");
  const seen = await errand.identify(cellsInView(stillView), true);
  const { copy, verdict } = moves(seen.verdict) || seen.copy.isWhole ? seen : await errand.identify();
  const { dx = 0n, dy = 0n, period } = verdict;
  if (!moves(verdict) || !period) {
    const isOpen = [seen.verdict, verdict].some(({ kind }) => kind === "undecided");
    mention(`${isOpen ? "The time ran out before any flight was proved." : "Nothing here flies as one."} ${ADVICE}`);
    return;
  }
  // The drift starts from where the ship was when it was copied.
  const { x, y, scale } = seen.verdict.kind === "empty" ? fitted(stillView, copy.subject) : stillView;
  session.view = { ...session.stillView, x, y, scale, drift: { dx, dy, period, generation: copy.generation } };
  mention(`Following the ${verdict.name ?? verdict.kind}, at ${verdict.speed}.`);
}
