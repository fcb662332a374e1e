// Puts one question at a time to a worker of its own, so that the pattern can go on running.

import type { Identity, Rect } from "../engine/macrolife.js";
import { Channel } from "../shared/channel.js";
import type { Copy } from "../shared/protocol.js";
import type { Questions } from "../worker/questions.js";
import { dismiss, tell } from "./messages.js";
import { session } from "./session.js";

/** The command takes 5 seconds, at over twice the speed. A part that the view cuts out is seldom worth as much. */
const WHOLE_MILLISECONDS = 12_000;
const PART_MILLISECONDS = 2500;

type Asker<Event> = Channel<Questions, Event>;

export class Inquiry {
  #asker: { end(): void } | undefined;

  /** The question that is under way is then never answered. */
  end(): void {
    this.#asker?.end();
  }

  /** What some or all of the present cells are. A part gets less time if it is only what the view cuts out. */
  identify(area?: Rect, isView = false): Promise<{ copy: Copy; verdict: Identity }> {
    return this.ask(session.call("copy", area), async (asker, copy) => ({
      copy,
      verdict: await asker.call(
        "identify",
        copy.bytes,
        isView && !copy.isWhole ? PART_MILLISECONDS : WHOLE_MILLISECONDS,
      ),
    }));
  }

  /** Ends the one before. */
  ask<Cells, Answer, Event>(
    cells: Promise<Cells>,
    question: (asker: Asker<Event>, cells: Cells) => Promise<Answer>,
    onEvent: (event: Event) => void = () => {},
  ): Promise<Answer> {
    this.end();
    return new Promise((resolve, reject) => {
      const onCrash = (cause: string) => reject(new Error(`The engine failed on this question: ${cause}`));
      const asker: Asker<Event> = new Channel(new URL("../worker/questions.js", import.meta.url), { onEvent, onCrash });
      this.#asker = asker;
      Promise.all([cells, asker.call("start", session.memory)])
        .then(([copy]) => question(asker, copy))
        .then(resolve, reject)
        .finally(() => asker.end());
    });
  }
}

/** One that says that it is under way. It ends with that message, so Escape and the message's button stop it. */
export class Errand extends Inquiry {
  isUnderWay = false;

  readonly #leave = () => {
    this.isUnderWay = false;
    this.end();
  };

  constructor() {
    super();
    session.addEventListener("edit", () => this.cancel());
  }

  say(message: string): void {
    tell(message, false, this.#leave);
    this.isUnderWay = true;
  }

  cancel(): void {
    if (this.isUnderWay) dismiss();
  }
}
