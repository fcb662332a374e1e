// Runs to the generation at which something happens. A worker of its own finds that first.

import type { Occurrence, Rect } from "../engine/macrolife.js";
import { brief, grouped } from "../shared/integers.js";
import type { Copy } from "../shared/protocol.js";
import { Errand } from "./inquiry.js";
import { tell } from "./messages.js";
import { session } from "./session.js";

/** How far it looks ahead. The user can stop it sooner. */
const MOST_GENERATIONS = 10n ** 15n;

const errand = new Errand();

/** An edit that lies ahead would change the answer. */
function lastOf({ generation, nextEdit }: Copy): bigint {
  return nextEdit === undefined ? generation + MOST_GENERATIONS : nextEdit - 1n;
}

function reach(copy: Copy): string {
  if (copy.nextEdit === undefined) return `in the next ${brief(MOST_GENERATIONS)} generations`;
  return `before the edit at generation ${grouped(copy.nextEdit)}`;
}

/** Goes there, if the area changes or, without one, if the pattern settles. */
async function runUntil(area: Rect | undefined, looking: string): Promise<{ copy: Copy; found?: Occurrence }> {
  await session.call("stop");
  errand.say(`${looking}…`);
  const { copy, found } = await errand.ask(
    session.call("copy"),
    async (asker, copy) => {
      const last = lastOf(copy);
      const found = area
        ? asker.call("whenChanges", copy.bytes, area, last)
        : asker.call("whenSettles", copy.bytes, last);
      return { copy, found: await found };
    },
    (generation: bigint) => errand.say(`${looking}… at generation ${brief(generation)}`),
  );
  if (found) await session.call("goTo", found.generation);
  return { copy, found };
}

export async function runUntilChange(): Promise<void> {
  const { copy, found } = await runUntil(session.outlines.selection, "Watching the selection");
  tell(
    `The selection ${found ? `changes at generation ${grouped(found.generation)}` : `does not change ${reach(copy)}`}.`,
  );
}

export async function runUntilSettled(): Promise<void> {
  const { copy, found } = await runUntil(undefined, "Looking for where it settles");
  if (!found) return tell(`No cycle comes round ${reach(copy)}.`);
  const when =
    found.generation > copy.generation ? `settles at generation ${grouped(found.generation)}` : "has settled";
  tell(found.period ? `It ${when}, with period ${grouped(found.period)}.` : `It ${when}.`);
}
