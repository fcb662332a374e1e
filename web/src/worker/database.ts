// A few records in the browser's own storage, by key.

const NAME = "macrolife";
const STORE = "work";

let database: Promise<IDBDatabase> | undefined;

function answerOf<Value>(request: IDBRequest<Value>): Promise<Value> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

async function store(mode: IDBTransactionMode): Promise<IDBObjectStore> {
  if (!database) {
    const opening = indexedDB.open(NAME);
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
    database = answerOf(opening);
  }
  return (await database).transaction(STORE, mode).objectStore(STORE);
}

export async function readRecord<Value>(key: string): Promise<Value | undefined> {
  return answerOf((await store("readonly")).get(key));
}

/** All of them are written, or none. */
export async function writeRecords(records: Record<string, unknown>): Promise<void> {
  const opened = await store("readwrite");
  for (const [key, value] of Object.entries(records)) opened.put(value, key);
  await new Promise((resolve, reject) => {
    opened.transaction.oncomplete = resolve;
    opened.transaction.onabort = () => reject(opened.transaction.error);
  });
}
