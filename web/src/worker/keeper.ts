// Keeps the works in the browser as they change, and says how that is going.

import { emit, isRefusal, reportCrash } from "../shared/channel.js";
import type { EngineEvent, Keeping } from "../shared/protocol.js";
import { database } from "./database.js";
import { update } from "./shelf.js";
import type { Part, Work } from "./work.js";

/** The user's changes are gathered for this long. */
const GATHERING_MILLISECONDS = 50;
/** A run is saved, or a failure tried again, at most this often. That takes at most one part in so many of the time. */
const RUNNING_MILLISECONDS = 1000;
const SAVING_PARTS = 20;

/** What made a change: the user, a jump that they wait for, or play that merely goes on. */
export type Cause = "user" | "jump" | "play";

export interface Owner {
  works(): readonly Work[];
  /** Another tab has changed what was kept of it. */
  makeCopy(work: Work): void;
  /** A save has ended. */
  onSaved(): void;
}

export class Keeper {
  readonly #owner: Owner;
  /** The causes of the changes since the last save began, and of those in that save. */
  #causes = new Set<Cause>();
  #saving: { causes: Set<Cause>; work?: Work } | undefined;
  /** Why the last save failed, if it did. */
  #failure: string | undefined;
  #announced: Keeping | undefined;
  #restMilliseconds = RUNNING_MILLISECONDS;
  #timer: number | undefined;

  constructor(owner: Owner) {
    this.#owner = owner;
    database.addEventListener("close", () => {
      for (const work of owner.works().filter(({ isStandIn }) => !isStandIn)) this.note(work, "view");
    });
    this.announce();
  }

  isKept(work: Work): boolean {
    return work.unkept.size === 0 && this.#saving?.work !== work;
  }

  /** A change that the user has made is saved soon. One that comes from running may wait. */
  note(work: Work, changed: Part, cause: Cause = "user"): void {
    work.unkept.add(changed);
    work.isStandIn = false;
    this.#causes.add(cause);
    if (!this.#saving && (cause === "user" || this.#timer === undefined)) this.#saveLater();
    this.announce();
  }

  announce(): void {
    const causes = [...this.#causes, ...(this.#saving?.causes ?? [])];
    let keeping: Keeping = causes.every((cause) => cause === "play") ? "playing" : "keeping";
    if (this.#owner.works().every((work) => this.isKept(work))) keeping = "kept";
    else if (this.#failure !== undefined) keeping = "failed";
    if (keeping !== this.#announced) emit<EngineEvent>({ keeping });
    this.#announced = keeping;
  }

  #saveLater(): void {
    clearTimeout(this.#timer);
    const wait = this.#causes.has("user") ? GATHERING_MILLISECONDS : this.#restMilliseconds;
    this.#timer = setTimeout(() => this.#saveAll().catch(reportCrash), wait);
  }

  async #save(work: Work): Promise<void> {
    const parts = new Set(work.unkept);
    work.unkept.clear();
    try {
      const [records, confirm] = work.update(parts);
      const outcome = await update(records);
      if (!this.#owner.works().includes(work)) return;
      if (typeof outcome === "object") {
        confirm();
        const isRenamedElsewhere = outcome.name !== records.entry.name && !work.unkept.has("name");
        if (isRenamedElsewhere) work.about = { ...work.about, title: outcome.name };
        return;
      }
      if (outcome === "changed") this.#owner.makeCopy(work);
      else work.forgetKept();
      this.note(work, "cells");
    } catch (error) {
      for (const part of parts) work.unkept.add(part);
      throw error;
    }
  }

  async #saveAll(): Promise<void> {
    const [causes, started] = [this.#causes, performance.now()];
    this.#causes = new Set();
    this.#timer = undefined;
    let failure: string | undefined;
    for (const work of [...this.#owner.works()]) {
      if (work.unkept.size === 0 || !this.#owner.works().includes(work)) continue;
      this.#saving = { causes, work };
      try {
        await this.#save(work);
      } catch (error) {
        if (!isRefusal(error)) throw error;
        failure ??= `“${work.about.title}” is not kept, so save it to a file: ${error.message}`;
      }
    }
    this.#saving = undefined;
    // Only a further try, or more of the same run, fails without a word.
    const isNews = failure !== this.#failure || causes.has("user");
    if (failure !== undefined && isNews) emit<EngineEvent>({ warning: failure });
    if (failure === undefined && this.#failure !== undefined) emit<EngineEvent>({ retraction: this.#failure });
    this.#failure = failure;
    this.#restMilliseconds = RUNNING_MILLISECONDS + SAVING_PARTS * (performance.now() - started);
    if (this.#owner.works().some(({ unkept }) => unkept.size > 0)) this.#saveLater();
    this.#owner.onSaved();
    this.announce();
  }
}
