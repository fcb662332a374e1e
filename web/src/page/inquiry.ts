// Puts one question at a time to a worker of its own, so that the pattern can go on running.

import type { Identity, Rect } from "../engine/macrolife.js";
import { Channel } from "../shared/channel.js";
import type { Copy, Sample } from "../shared/protocol.js";
import type { Questions } from "../worker/questions.js";
import { session } from "./session.js";

/** The command takes 5 seconds, at over twice the speed. A part that the view cuts out is seldom worth as much. */
const WHOLE_MILLISECONDS = 12_000;
const PART_MILLISECONDS = 2500;

type Asker = Channel<Questions, Sample>;

export class Inquiry {
  #asker: Asker | undefined;

  /** The question that is under way is then never answered. */
  end(): void {
    this.#asker?.end();
  }

  /** What some or all of the present cells are. */
  identify(area?: Rect): Promise<{ copy: Copy; verdict: Identity }> {
    return this.ask(session.call("copy", area), async (asker, copy) => ({
      copy,
      verdict: await asker.call("identify", copy.bytes, copy.isWhole ? WHOLE_MILLISECONDS : PART_MILLISECONDS),
    }));
  }

  /** Ends the one before. */
  ask<Cells, Answer>(
    cells: Promise<Cells>,
    question: (asker: Asker, cells: Cells) => Promise<Answer>,
    onEvent: (sample: Sample) => void = () => {},
  ): Promise<Answer> {
    this.end();
    return new Promise((resolve, reject) => {
      const onCrash = (cause: string) => reject(new Error(`The engine failed on this question: ${cause}`));
      const asker: Asker = new Channel(new URL("../worker/questions.js", import.meta.url), { onEvent, onCrash });
      this.#asker = asker;
      Promise.all([cells, asker.call("start", session.memory)])
        .then(([copy]) => question(asker, copy))
        .then(resolve, reject)
        .finally(() => asker.end());
    });
  }
}
