// The works that this tab has: the present one, those that it has just left, and any that could not be kept.

import { emit, Refusal } from "../shared/channel.js";
import type { EngineEvent, Listed } from "../shared/protocol.js";
import { claim, type Release } from "./claims.js";
import { Keeper } from "./keeper.js";
import { deleteStored, type Entry, listEntries, readStored, renameStored, type Stored } from "./shelf.js";
import { Work } from "./work.js";

/** So many works that are kept stay in memory too, with their undo history. */
const MOST_LEFT = 3;
/** The page that a reload has replaced lets go of its work within this time. */
const RELOAD_MILLISECONDS = 1500;
/** A claim that this tab has just ended is gone within this time. */
const RELEASE_MILLISECONDS = 200;

/** The work that this tab had, or else the one that was last used, unless another tab has that. */
export async function resumedWork(tabsId: string | undefined, memory: number | undefined): Promise<Work | undefined> {
  const entries = await listEntries();
  const entry = entries.find(({ id }) => id === tabsId) ?? entries[0];
  if (!entry) return undefined;
  const release = await claim(entry.id, entry.id === tabsId ? RELOAD_MILLISECONDS : 0);
  release?.();
  return release || entry.id === tabsId ? Work.restored(await readStored(entry.id), memory) : undefined;
}

export class Desk {
  present: Work;
  readonly keeper: Keeper;
  /** The one that was left last comes last. */
  #left: Work[] = [];
  /** The work that each was opened from, and the one that Undo has just come back from. */
  readonly #openedFrom = new WeakMap<Work, Work>();
  #undone: Work | undefined;
  #claim: Promise<Release | undefined> = Promise.resolve(undefined);
  readonly #onChange: () => void;

  /** `onChange` hears that there may be another present work, or that it may have another name or id. */
  constructor(first: Work, onChange: () => void) {
    this.present = first;
    this.#onChange = onChange;
    this.keeper = new Keeper({
      works: () => this.#works,
      makeCopy: (work) => this.#makeCopy(work),
      onSaved: () => {
        this.#dropOldest();
        onChange();
      },
    });
    this.#claimPresent();
  }

  get #works(): Work[] {
    return [this.present, ...this.#left];
  }

  #claimPresent(): void {
    const work = this.present;
    const { id } = work;
    this.#claim = this.#claim.then(async (releaseEarlier) => {
      releaseEarlier?.();
      const release = await claim(id, RELEASE_MILLISECONDS);
      if (!release && work === this.present && work.id === id) this.#makeCopy(work);
      return release;
    });
  }

  #makeCopy(work: Work): void {
    emit<EngineEvent>({ notice: `Another tab has “${work.about.title}”, so this one goes on with a copy.` });
    work.becomeCopy();
    this.keeper.note(work, "cells");
    if (work === this.present) this.#claimPresent();
    this.#onChange();
  }

  #drop(work: Work): void {
    this.#left = this.#left.filter((each) => each !== work);
    work.editor.free();
  }

  #dropOldest(): void {
    for (const work of this.#left.slice(0, -MOST_LEFT)) {
      if (this.keeper.isKept(work)) this.#drop(work);
    }
  }

  #switchTo(work: Work): void {
    this.present.editor.freeCaches();
    this.#left = [...this.#left.filter((each) => each !== work), this.present];
    this.present = work;
    this.#undone = undefined;
    work.usedAt = Date.now();
    if (!work.isStandIn) this.keeper.note(work, "view");
    this.#claimPresent();
    this.#onChange();
  }

  open(work: Work): void {
    this.#openedFrom.set(work, this.present);
    this.#switchTo(work);
  }

  #ifLeft(work: Work | undefined): Work | undefined {
    return work && this.#left.includes(work) ? work : undefined;
  }

  get canUndo(): boolean {
    return this.present.editor.canUndo || this.#ifLeft(this.#openedFrom.get(this.present)) !== undefined;
  }

  get canRedo(): boolean {
    return this.present.editor.canRedo || this.#ifLeft(this.#undone) !== undefined;
  }

  /** With nothing else to undo, it goes back to the work that this one was opened from. Both stay. */
  undo(): void {
    const { present } = this;
    const earlier = this.#ifLeft(this.#openedFrom.get(present));
    this.#undone = undefined;
    if (present.editor.canUndo) {
      present.editor.undo();
    } else if (earlier) {
      this.#switchTo(earlier);
      this.#undone = present;
    }
  }

  redo(): void {
    const undone = this.#ifLeft(this.#undone);
    if (undone) this.#switchTo(undone);
    else this.present.editor.redo();
  }

  /** Those in this tab are listed even if the browser refuses to list the others. */
  async list(): Promise<{ works: Listed[]; failure?: string }> {
    let entries: Entry[] = [];
    let failure: string | undefined;
    try {
      entries = await listEntries();
    } catch (error) {
      failure = `The kept works cannot be listed: ${(error as Error).message}`;
    }
    const isNewerHere = (work: Work) => failure !== undefined || work === this.present || !this.keeper.isKept(work);
    const own = this.#works.filter((work) => !work.isStandIn && isNewerHere(work));
    const works: Listed[] = [
      ...own.map((work) => ({ ...work.summary, isPresent: work === this.present, isKept: this.keeper.isKept(work) })),
      ...entries.filter(({ id }) => own.every((work) => work.id !== id)).map((entry) => ({ ...entry, isKept: true })),
    ];
    return { works: works.sort((one, other) => other.usedAt - one.usedAt), failure };
  }

  #find(id: string): Work | undefined {
    return this.#works.find((work) => work.id === id);
  }

  /** One that is still in memory has its undo history too, unless another tab has changed it since. */
  async reopen(id: string): Promise<void> {
    const known = this.#find(id);
    if (known === this.present) return;
    const stored = known && !this.keeper.isKept(known) ? undefined : await this.#read(id);
    const held = this.#find(id);
    if (held === this.present) return;
    const isStale = stored && (!held || (this.keeper.isKept(held) && held.revision !== stored.entry.revision));
    const work = isStale ? Work.restored(stored, this.present.options.memory) : held;
    if (!work) throw new Refusal("It is no longer kept.");
    if (held && held !== work) this.#drop(held);
    this.#openedFrom.delete(work);
    this.#switchTo(work);
  }

  /** A failure does not matter for a work that is in memory. */
  async #read(id: string): Promise<Stored | undefined> {
    try {
      return await readStored(id);
    } catch (error) {
      if (this.#find(id)) return undefined;
      throw new Refusal(`It could not be opened: ${(error as Error).message}`);
    }
  }

  async rename(id: string, name: string): Promise<void> {
    const work = this.#find(id);
    if (work) work.about = { ...work.about, title: name };
    if (work && (work === this.present || !this.keeper.isKept(work))) this.keeper.note(work, "name");
    else await renameStored(id, name);
  }

  /** `standIn` makes what to show in place of the present work. */
  async delete(id: string, standIn: () => Work): Promise<void> {
    const release = id === this.present.id ? () => {} : await claim(id, RELEASE_MILLISECONDS);
    if (!release) throw new Refusal("Another tab has this work open.");
    const work = this.#find(id);
    if (work === this.present) this.#switchTo(standIn());
    if (work) this.#drop(work);
    this.keeper.announce();
    try {
      await deleteStored(id);
    } catch (error) {
      const isStored = !work || work.revision !== undefined;
      if (isStored) throw new Refusal(`It could not be deleted: ${(error as Error).message}`);
    } finally {
      release();
    }
  }
}
