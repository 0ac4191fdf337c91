/**
 * Where the records lie in IndexedDB.
 *
 * A browser's files keep an overwritten value, but not a deleted database. So records that have lost
 * something move to a new database, and the old one is deleted. The caller holds the tabs' lock.
 */

import { clear, getMany, promisifyRequest, setMany, type UseStore } from "idb-keyval";
import type { AddressBook } from "../../core/keys/address_book";
import type { Records } from "./records";
import type { Vault } from "./vault";

/** The first release has the first. After that the records go between the other two. */
const PLACES = ["tales", "tales-a", "tales-b"] as const;
const [RELEASED, ONE, OTHER] = PLACES;
/** It has the `choices`, and the records' `place`. */
const INDEX = "tales-writer";
const SCRATCH = "tales-scratch";
const STORE = "things";
/** How long a deletion is awaited, in milliseconds. A frozen tab can put it off. */
const PATIENCE = 5000;
/** When the files are tidied again after a deletion, in milliseconds. */
const LATER = [1000, 5000, 30_000];
/** The tabs' lock. */
export const LOCK = "tales-records";

/** A `vault`, or the rest in the clear. The first release stored only a `book` and `choices`. */
export interface Stored {
  vault?: Vault;
  book?: AddressBook;
  former?: AddressBook[];
  rest?: Omit<Records, "current" | "former">;
}

/** No connection stays open, so none holds up a deletion. */
function database(name: string): UseStore {
  return async (mode, work) => {
    const opening = indexedDB.open(name);
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
    const connection = await promisifyRequest(opening);
    try {
      // The old copy is deleted next, so the new one must have reached the disk.
      const transaction = connection.transaction(STORE, mode, { durability: "strict" });
      return await work(transaction.objectStore(STORE));
    } finally {
      connection.close();
    }
  };
}

function deleted(name: string): Promise<unknown> {
  if (name === RELEASED) {
    // A tab of that release holds it open until it hears this, and must make no new key in it.
    const releasedTabs = new BroadcastChannel(RELEASED);
    releasedTabs.postMessage("erased");
    releasedTabs.close();
  }
  const deleting = indexedDB.deleteDatabase(name);
  return new Promise((done) => {
    deleting.onsuccess = deleting.onerror = done;
    setTimeout(done, PATIENCE);
  });
}

/** Chromium drops the files that one deletion has replaced only when it tidies up after the next. */
async function tidy(): Promise<void> {
  await setMany([["nothing", null]], database(SCRATCH));
  await deleted(SCRATCH);
}

/** Tidying spares the files that any page of this site is reading, so it is done again later. */
function tidyLater(): void {
  const again = async () => await navigator.locks.request(LOCK, tidy);
  for (const delay of LATER) setTimeout(() => void again().catch(() => undefined), delay);
}

async function sweep(): Promise<void> {
  tidyLater();
  await tidy();
}

async function place(): Promise<string> {
  const [name] = await getMany<string | undefined>(["place"], database(INDEX));
  return name ?? RELEASED;
}

export async function load(): Promise<Stored> {
  const keys = ["vault", "book", "former", "rest"];
  const values = await getMany<unknown>(keys, database(await place()));
  return Object.fromEntries(keys.map((key, index) => [key, values[index]]));
}

export async function loadChoices(): Promise<object> {
  const [chosen, name] = await getMany<object | undefined>(["choices", "place"], database(INDEX));
  if (chosen ?? name) return chosen ?? {};
  return (await getMany<object | undefined>(["choices"], database(RELEASED)))[0] ?? {};
}

export const saveChoices = (choices: object): Promise<void> =>
  setMany([["choices", choices]], database(INDEX));

/** For records that have only gained something. */
export const overwrite = async (stored: Stored): Promise<void> =>
  setMany(Object.entries(stored), database(await place()));

/** The new copy is whole before the old one goes. */
export async function move(stored: Stored): Promise<void> {
  const [from, choices] = [await place(), await loadChoices()];
  const to = from === ONE ? OTHER : ONE;
  await deleted(to);
  await setMany(Object.entries(stored), database(to));
  await setMany(Object.entries({ place: to, choices }), database(INDEX));
  await clear(database(from));
  await deleted(from);
  await sweep();
}

/** In case the page was closed in the middle of a move. */
export async function deleteLeftovers(): Promise<void> {
  const here = await place();
  for (const name of PLACES) if (name !== here) void deleted(name);
  tidyLater();
}

export async function deleteAll(): Promise<void> {
  try {
    await clear(database(await place()));
  } finally {
    await Promise.all([...PLACES, INDEX].map(deleted));
    await sweep();
  }
}
