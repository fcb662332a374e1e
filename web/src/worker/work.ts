// One work: a pattern with its edits, its undo history, its view and its rule files, and how much of it is kept.

import type { Options, RuleFile } from "../engine/macrolife.js";
import { Refusal } from "../shared/channel.js";
import type { About, Summary } from "../shared/protocol.js";
import type { View } from "../shared/view.js";
import { Editor } from "./editor.js";
import { newId, type Stored, type Update } from "./shelf.js";
import { Snapshot } from "./snapshot.js";
import { type Edits, freeMoment, type Moment } from "./timeline.js";

export type WorkOptions = Options & { ruleFiles: RuleFile[] };
export type Part = "name" | "view" | "cells";

export class Work {
  id = newId();
  about: About;
  view: View | undefined;
  readonly editor: Editor;
  readonly options: WorkOptions;
  usedAt = Date.now();
  /** The furthest generation that it has shown. */
  furthest: bigint | undefined;
  /** What has changed since it was last handed over to be kept. */
  readonly unkept = new Set<Part>();
  /** Whether nobody asked for it and nobody has changed it, so that it is not worth keeping. */
  isStandIn = false;
  /** What the browser holds under its id, if anything. */
  #kept: { revision: number; edits: Edits; ruleFiles: RuleFile[] } | undefined;

  /** Takes over the moment. */
  constructor(moment: Moment, about: About, options: WorkOptions) {
    this.about = about;
    this.options = options;
    this.editor = new Editor(moment, options);
  }

  static restored({ entry, past, now }: Stored, memory: number | undefined): Work {
    const options = { memory, ruleFiles: past.ruleFiles };
    const [start, ...later] = past.edits.map((edit) => Snapshot.restored(edit, options));
    if (!start) throw new Refusal("its record has no pattern");
    const edits: Edits = [start, ...later];
    const present = typeof now === "number" ? (edits[now] ?? start) : Snapshot.restored(now, options);
    const work = new Work({ edits, now: present }, { title: entry.name, comments: past.comments }, options);
    work.id = entry.id;
    work.view = entry.view;
    work.usedAt = entry.usedAt;
    work.#kept = { revision: entry.revision, edits, ruleFiles: past.ruleFiles };
    return work;
  }

  get revision(): number | undefined {
    return this.#kept?.revision;
  }

  get summary(): Summary {
    const { generation, rule } = this.editor.timeline.life;
    return { id: this.id, name: this.about.title, usedAt: this.usedAt, generation, rule };
  }

  /** From now on the browser is taken to hold nothing of it. */
  forgetKept(): void {
    this.#kept = undefined;
  }

  /** Leaves the id, and what is kept under it, to another tab. */
  becomeCopy(): void {
    this.id = newId();
    this.about = { ...this.about, title: `${this.about.title} (copy)` };
    this.forgetKept();
  }

  /** The records that bring these parts up to date, and what to call once they are written. */
  update(parts: Set<Part>): [update: Update, confirm: () => void] {
    const kept = this.#kept;
    const known = { knownRevision: kept?.revision, isRenamed: parts.has("name") };
    const entry = { ...this.summary, view: this.view, revision: kept?.revision ?? 0 };
    if (kept && !parts.has("cells")) return [{ ...known, entry }, () => {}];

    entry.revision += 1;
    const { ruleFiles } = this.options;
    const moment = this.editor.timeline.moment();
    const { edits } = moment;
    const confirm = () => {
      if (this.id === entry.id) this.#kept = { revision: entry.revision, edits, ruleFiles };
    };
    try {
      const now = edits.includes(moment.now) ? edits.indexOf(moment.now) : moment.now.stored();
      if (edits === kept?.edits && ruleFiles === kept.ruleFiles) return [{ ...known, entry, now }, confirm];
      const past = { comments: this.about.comments, edits: edits.map((edit) => edit.stored()), ruleFiles };
      return [{ ...known, entry, past, now }, confirm];
    } finally {
      freeMoment(moment);
    }
  }
}
