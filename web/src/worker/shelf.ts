// The works that are kept in the browser. Later versions must go on reading these records. Patterns are macrocell.

import type { RuleFile } from "../engine/macrolife.js";
import { Refusal } from "../shared/channel.js";
import type { About, Summary } from "../shared/protocol.js";
import type { View } from "../shared/view.js";
import { type Records, withRecords } from "./database.js";

/** Under `entry/ID`. */
export interface Entry extends Summary {
  /** It counts the changes of the cells, so that a tab can tell that another has made one. */
  revision: number;
  view?: View;
}

/** Cells of format version 2 say their generation and their rule only in their bytes. */
export interface StoredCells {
  bytes: Uint8Array;
  generation?: bigint;
  rule?: string;
}

/** Under `past/ID`. */
export interface Past {
  comments: string[];
  /** The start, and then the pattern after each generation's edits. */
  edits: StoredCells[];
  ruleFiles: RuleFile[];
}

/** Under `now/ID`: the present cells, or which of the edits they are. */
export type Now = StoredCells | number;

export interface Stored {
  entry: Entry;
  past: Past;
  now: Now;
}

/** Format version 2 has one work, under `work`, and its view under `view`. An absent pattern is the one before it. */
interface SoleWork {
  about: About;
  start: Uint8Array;
  base?: Uint8Array;
  now?: Uint8Array;
  ruleFiles: RuleFile[];
}

const PARTS = ["entry", "past", "now"] as const;

/** `crypto.randomUUID` is only for pages that come over HTTPS. */
export function newId(): string {
  return crypto.getRandomValues(new BigUint64Array(2)).join("-");
}

async function put(records: Records<"readwrite">, id: string, parts: Partial<Stored>): Promise<void> {
  for (const part of PARTS) {
    if (parts[part] !== undefined) await records.put(parts[part], `${part}/${id}`);
  }
}

function entryOf(records: Records<"readwrite">, id: string): Promise<Entry | undefined> {
  return records.get(`entry/${id}`);
}

/** Its bytes are moved as they are, so it is kept even if they cannot be opened now. */
function adoptSoleWork(): Promise<void> {
  return withRecords("readwrite", async (records) => {
    const work: SoleWork | undefined = await records.get("work");
    if (!work) return;
    const view: View | undefined = await records.get("view");
    const entry = { id: newId(), name: work.about.title, usedAt: Date.now(), revision: 1, view };
    const edits = [work.start, work.base].filter((bytes) => bytes !== undefined).map((bytes) => ({ bytes }));
    const past = { comments: work.about.comments, edits, ruleFiles: work.ruleFiles };
    await put(records, entry.id, { entry, past, now: work.now ? { bytes: work.now } : edits.length - 1 });
    await records.delete("work");
    await records.delete("view");
  });
}

/** The last used first. */
export async function listEntries(): Promise<Entry[]> {
  if (await withRecords("readonly", (records) => records.count("work"))) await adoptSoleWork();
  const keys = IDBKeyRange.bound("entry/", "entry/\uffff");
  const entries: Entry[] = await withRecords("readonly", (records) => records.getAll(keys));
  return entries.sort((one, other) => other.usedAt - one.usedAt);
}

export async function readStored(id: string): Promise<Stored> {
  const [entry, past, now] = await withRecords("readonly", (records) =>
    Promise.all(PARTS.map((part) => records.get(`${part}/${id}`))),
  );
  if (!entry || !past || now === undefined) throw new Refusal("it is no longer kept");
  return { entry, past, now };
}

export interface Update extends Partial<Stored> {
  entry: Entry;
  /** That of the records which were last read or written, if any were. */
  knownRevision: number | undefined;
  isRenamed: boolean;
}

/** Writes over nothing but what is known, and returns the work's name. Otherwise it says what it found. */
export function update({
  entry,
  past,
  now,
  knownRevision,
  isRenamed,
}: Update): Promise<{ name: string } | "gone" | "changed"> {
  return withRecords("readwrite", async (records) => {
    const found = await entryOf(records, entry.id);
    if (found?.revision !== knownRevision) return found ? "changed" : "gone";
    const name = isRenamed || !found ? entry.name : found.name;
    await put(records, entry.id, { entry: { ...entry, name }, past, now });
    return { name };
  });
}

export function renameStored(id: string, name: string): Promise<void> {
  return withRecords("readwrite", async (records) => {
    const entry = await entryOf(records, id);
    if (entry) await put(records, id, { entry: { ...entry, name } });
  });
}

export function deleteStored(id: string): Promise<void> {
  return withRecords("readwrite", async (records) => {
    for (const part of PARTS) await records.delete(`${part}/${id}`);
  });
}
