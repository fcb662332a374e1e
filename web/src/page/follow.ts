// Makes the view fly along with a spaceship, a puffer or a rake, at just its velocity.

import type { Identity } from "../engine/macrolife.js";
import { cellsInView, fitted } from "../shared/view.js";
import { Inquiry } from "./inquiry.js";
import { mention, retract, tell } from "./messages.js";
import { session } from "./session.js";

const LOOKING = "Looking for a spaceship…";
const ADVICE = "Zoom in until a spaceship is alone in view.";

const inquiry = new Inquiry();

function moves({ dx, dy }: Identity): boolean {
  return Boolean(dx || dy);
}

/** What is in view comes first, and then the whole pattern. */
export async function toggleFollowing(): Promise<void> {
  const { status, stillView } = session;
  if (!status) return;
  if (session.view.drift) {
    session.view = stillView;
    return;
  }
  tell(LOOKING);
  const seen = await inquiry.identify(cellsInView(stillView));
  const { copy, verdict } = moves(seen.verdict) || seen.copy.isWhole ? seen : await inquiry.identify();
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

export function connectFollowing(): void {
  session.addEventListener("edit", () => {
    inquiry.end();
    retract(LOOKING);
  });
}
