// Puts one question at a time to a worker of its own, so that the pattern can go on running.

import { Channel } from "../shared/channel.js";
import type { Sample } from "../shared/protocol.js";
import type { Questions } from "../worker/questions.js";
import { session } from "./session.js";

type Asker = Channel<Questions, Sample>;

export class Inquiry {
  #asker: Asker | undefined;

  /** The question that is under way is then never answered. */
  end(): void {
    this.#asker?.end();
  }

  /** Ends the one before. */
  ask<Answer>(
    macrocell: Promise<{ bytes: Uint8Array }>,
    question: (asker: Asker) => Promise<Answer>,
    onEvent: (sample: Sample) => void = () => {},
  ): Promise<Answer> {
    this.end();
    return new Promise((resolve, reject) => {
      const onCrash = (cause: string) => reject(new Error(`The engine failed on this question: ${cause}`));
      const asker: Asker = new Channel(new URL("../worker/questions.js", import.meta.url), { onEvent, onCrash });
      this.#asker = asker;
      macrocell
        .then(({ bytes }) => asker.call("take", bytes, session.memory))
        .then(() => question(asker))
        .then(resolve, reject)
        .finally(() => asker.end());
    });
  }
}
