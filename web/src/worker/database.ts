// Records in the browser's own storage, by key.

import { Refusal } from "../shared/channel.js";

const NAME = "macrolife";
const STORE = "work";

let connection: Promise<IDBDatabase> | undefined;

/** It sends "close" when the browser has closed the database, as it does when it clears a site's data. */
export const database = new EventTarget();

export function answerOf<Value>(request: IDBRequest<Value>): Promise<Value> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

async function connect(): Promise<IDBDatabase> {
  const opening = indexedDB.open(NAME);
  opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
  const opened = await answerOf(opening);
  const lose = () => {
    opened.close();
    connection = undefined;
    database.dispatchEvent(new Event("close"));
  };
  opened.onclose = lose;
  opened.onversionchange = lose;
  return opened;
}

async function begin(mode: IDBTransactionMode): Promise<IDBTransaction> {
  const wasConnected = connection !== undefined;
  try {
    connection ??= connect();
    return (await connection).transaction(STORE, mode);
  } catch (error) {
    connection = undefined;
    // A connection can be closed without notice.
    if (wasConnected && error instanceof DOMException && error.name === "InvalidStateError") return begin(mode);
    throw error;
  }
}

/** All that `use` writes is written, or none of it. It may wait only for its own requests. */
export async function withRecords<Result>(
  mode: IDBTransactionMode,
  use: (records: IDBObjectStore) => Promise<Result>,
): Promise<Result> {
  try {
    const transaction = await begin(mode);
    const ended = new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error ?? new Error("the browser gave up writing"));
    });
    const used = use(transaction.objectStore(STORE)).catch((error) => {
      abandon(transaction);
      throw error;
    });
    const [result] = await Promise.all([used, ended.catch((error) => used.then(() => Promise.reject(error)))]);
    return result;
  } catch (error) {
    throw new Refusal(error instanceof Error ? error.message || error.name : String(error));
  }
}

function abandon(transaction: IDBTransaction): void {
  try {
    transaction.abort();
  } catch {
    // It has ended already.
  }
}
