// Makes the view fly along with a spaceship, a puffer or a rake, at just its velocity.

import type { Identity, Rect } from "../engine/macrolife.js";
import { cellsInView } from "../shared/view.js";
import { Inquiry } from "./inquiry.js";
import { mention, tell } from "./messages.js";
import { session } from "./session.js";

const SEARCH_MILLISECONDS = 2500;

const inquiry = new Inquiry();

async function movingIn(area?: Rect): Promise<Identity | undefined> {
  const cells = session.call("write", "macrocell", area);
  const found = await inquiry.ask(cells, (asker) => asker.call("identify", SEARCH_MILLISECONDS));
  return found.dx || found.dy ? found : undefined;
}

/** What is in view comes first, and then the whole pattern. */
export async function toggleFollowing(): Promise<void> {
  const { status, stillView } = session;
  if (!status) return;
  if (session.view.drift) {
    session.view = stillView;
    return;
  }
  tell("Looking for a spaceship…");
  const ship = (await movingIn(cellsInView(stillView))) ?? (await movingIn());
  const { dx = 0n, dy = 0n, period } = ship ?? {};
  if (!ship || !period) {
    mention("Nothing here flies as one. Zoom in until a spaceship is alone in view.");
    return;
  }
  session.move((view) => ({ ...view, drift: { dx, dy, period, generation: status.generation } }));
  mention(`Following the ${ship.name ?? ship.kind}, at ${ship.speed}.`);
}

export function connectFollowing(): void {
  session.addEventListener("about", () => inquiry.end());
}
