// Keeps the work in the browser, so that a reload brings it back.

import { type Options, Pattern, type RuleFile } from "../engine/macrolife.js";
import { emit, isRefusal, Refusal, reportCrash } from "../shared/channel.js";
import type { About, EngineEvent } from "../shared/protocol.js";
import type { View } from "../shared/view.js";
import { readRecord, writeRecords } from "./database.js";
import { freeMoment, type Moment } from "./timeline.js";

/** The user's changes are gathered for this long. */
const GATHERING_MILLISECONDS = 50;
/** A run is saved at most this often, and that takes at most one part in so many of the time. */
const RUNNING_MILLISECONDS = 1000;
const SAVING_PARTS = 20;

/** Later versions must go on reading this. Patterns are macrocell, and one that is absent is the one before it. */
interface Work {
  about: About;
  start: Uint8Array;
  base?: Uint8Array;
  now?: Uint8Array;
  ruleFiles: RuleFile[];
}

export interface Kept {
  moment: Moment;
  ruleFiles: RuleFile[];
  view: View | undefined;
}

export interface Present {
  moment(): Moment;
  ruleFiles(): RuleFile[];
  view(): View;
}

export async function readKept(options: Options): Promise<Kept | undefined> {
  const records = Promise.all([readRecord<Work>("work"), readRecord<View>("view")]);
  const [work, view] = await records.catch((error) => Promise.reject(new Refusal(String(error))));
  if (!work) return undefined;
  const read = (bytes: Uint8Array) => Pattern.read(bytes, { ...options, ruleFiles: work.ruleFiles });
  const start = read(work.start);
  const base = work.base ? read(work.base) : start.clone();
  const now = work.now ? read(work.now) : base.clone();
  return { moment: { about: work.about, start, base, now }, ruleFiles: work.ruleFiles, view };
}

function workOf(moment: Moment, ruleFiles: RuleFile[]): Work {
  const { about, start, base, now } = moment;
  const text = (pattern: Pattern) => pattern.write("macrocell").bytes;
  const unlessSame = (pattern: Pattern, earlier: Pattern) =>
    pattern.generation === earlier.generation ? undefined : text(pattern);
  try {
    return { about, start: text(start), base: unlessSame(base, start), now: unlessSame(now, base), ruleFiles };
  } finally {
    freeMoment(moment);
  }
}

export class Keeper {
  readonly #present: Present;
  #due: "view" | "all" | undefined;
  #isUrgent = false;
  #isSaving = false;
  #hasWarned = false;
  #restMilliseconds = RUNNING_MILLISECONDS;
  #timer: number | undefined;

  constructor(present: Present) {
    this.#present = present;
  }

  /** A change that the user has made is saved soon. One that comes from running may wait. */
  note(changed: "view" | "all", isRunning = false): void {
    if (!this.#due) emit<EngineEvent>({ isKept: false });
    if (this.#due !== "all") this.#due = changed;
    this.#isUrgent ||= !isRunning;
    if (!this.#isSaving && (!isRunning || this.#timer === undefined)) this.#saveLater();
  }

  #saveLater(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#save(), this.#isUrgent ? GATHERING_MILLISECONDS : this.#restMilliseconds);
  }

  async #save(): Promise<void> {
    const present = this.#present;
    const [due, started] = [this.#due, performance.now()];
    this.#due = undefined;
    this.#timer = undefined;
    this.#isUrgent = false;
    this.#isSaving = true;
    try {
      const work = due === "all" ? { work: workOf(present.moment(), present.ruleFiles()) } : {};
      await writeRecords({ ...work, view: present.view() });
      if (!this.#due) emit<EngineEvent>({ isKept: true });
    } catch (error) {
      if (!isRefusal(error) && !(error instanceof DOMException)) return reportCrash(error);
      const warning = `This cannot be kept for a reload, so save it to a file: ${error.message}`;
      if (!this.#hasWarned) emit<EngineEvent>({ warning });
      this.#hasWarned = true;
    }
    this.#isSaving = false;
    if (due === "all") this.#restMilliseconds = RUNNING_MILLISECONDS + SAVING_PARTS * (performance.now() - started);
    if (this.#due) this.#saveLater();
  }
}
