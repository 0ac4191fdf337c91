/**
 * The page's two IndexedDB databases.
 *
 * A browser's files keep an overwritten value, but not a deleted database. So whatever is ever in
 * the clear has a database to itself, which is deleted when a passcode is set.
 */

import { clear, getMany, promisifyRequest, setMany, type UseStore } from "idb-keyval";

const STORE = "things";

class Database {
  constructor(private readonly name: string) {}

  /** No connection stays open, so none holds up a deletion. */
  private readonly use: UseStore = async (mode, work) => {
    const opening = indexedDB.open(this.name);
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
    const connection = await promisifyRequest(opening);
    try {
      return await work(connection.transaction(STORE, mode).objectStore(STORE));
    } finally {
      connection.close();
    }
  };

  get(...keys: string[]): Promise<unknown[]> {
    return getMany(keys, this.use);
  }

  /** All of them, or none. */
  set(values: Record<string, unknown>): Promise<void> {
    return setMany(Object.entries(values), this.use);
  }

  async delete(): Promise<void> {
    // A tab of an older page may hold it open, so it is emptied first, and that tab isn't awaited.
    await clear(this.use);
    const deleting = indexedDB.deleteDatabase(this.name);
    await new Promise(
      (done) => (deleting.onsuccess = deleting.onblocked = deleting.onerror = done),
    );
  }
}

/** With no passcode: `book`, `former` and `rest`. The first release kept its `choices` here too. */
export const inTheClear = new Database("tales");
/** `choices`, and with a passcode the `vault`. */
export const harmless = new Database("tales-writer");
