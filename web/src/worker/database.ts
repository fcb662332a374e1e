// Records in the browser's own storage, by key.

import { Refusal } from "../shared/channel.js";
import { type IDBPDatabase, type IDBPObjectStore, openDB } from "../vendor/idb.js";

const NAME = "macrolife";
const STORE = "work";

let connection: Promise<IDBPDatabase> | undefined;

export type Records<Mode extends IDBTransactionMode> = IDBPObjectStore<unknown, [typeof STORE], typeof STORE, Mode>;

/** It sends "close" when the browser has closed the database, as it does when it clears a site's data. */
export const database = new EventTarget();

function lose(): void {
  connection?.then(
    (opened) => opened.close(),
    () => {},
  );
  connection = undefined;
  database.dispatchEvent(new Event("close"));
}

async function begin<Mode extends IDBTransactionMode>(mode: Mode): Promise<Records<Mode>> {
  const wasConnected = connection !== undefined;
  try {
    connection ??= openDB(NAME, undefined, {
      upgrade: (opened) => opened.createObjectStore(STORE),
      blocking: lose,
      terminated: lose,
    });
    return (await connection).transaction(STORE, mode).objectStore(STORE);
  } catch (error) {
    connection = undefined;
    // A connection can be closed without notice.
    if (wasConnected && error instanceof DOMException && error.name === "InvalidStateError") return begin(mode);
    throw error;
  }
}

/** All that `use` writes is written, or none of it. It may wait only for its own requests. */
export async function withRecords<Mode extends IDBTransactionMode, Result>(
  mode: Mode,
  use: (records: Records<Mode>) => Promise<Result>,
): Promise<Result> {
  let records: Records<Mode> | undefined;
  try {
    records = await begin(mode);
    // Even if `use` throws at once, the end of the transaction is waited for, or its abort would go unhandled.
    const used = Promise.resolve(records).then(use);
    const [result] = await Promise.all([used, records.transaction.done]);
    return result;
  } catch (error) {
    try {
      records?.transaction.abort();
    } catch {
      // It has ended already.
    }
    throw new Refusal(error instanceof Error ? error.message || error.name : String(error));
  }
}
