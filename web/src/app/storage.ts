/** All that the page keeps but for its own files: the contacts, and a few choices. Never a secret. */

import { type Signal, signal } from "@preact/signals";
import { clear, createStore, get, update } from "idb-keyval";
import { type AddressBook, newBook } from "../core/contacts/book";

export interface Choices {
  /** A fingerprint. */
  model?: string;
  /** Of the page's own words. */
  locale?: string;
  /** These two are of the text. */
  language?: string;
  style?: string;
}

const DATABASE = "tales";
const store = createStore(DATABASE, "things");
const otherTabs = new BroadcastChannel(DATABASE);

export const book = signal<AddressBook | undefined>(undefined);
export const choices = signal<Choices>({});
/** False where the browser keeps nothing, as some do in a private window. */
export const lasting = signal(true);
export const erased = signal(false);

export async function recall(): Promise<void> {
  try {
    book.value = await get("book", store);
    choices.value = (await get("choices", store)) ?? {};
  } catch {
    lasting.value = false;
  }
}

/** One transaction reads and writes, so two tabs can't undo each other's changes. */
async function change<T>(
  key: string,
  held: Signal<T>,
  edit: (old: T | undefined) => T,
): Promise<void> {
  if (erased.value) return;
  if (!lasting.value) {
    held.value = edit(held.value);
    return;
  }
  await update(key, edit, store);
  otherTabs.postMessage("changed");
  await recall();
}

/** The identity is made at its first use. */
export const changeBook = (edit: (old: AddressBook) => AddressBook): Promise<void> =>
  change("book", book, (old) => edit(old ?? newBook()));

export function choose(some: Choices): void {
  choices.value = { ...choices.value, ...some };
  // A choice that can't be stored still holds for this visit.
  change("choices", choices, (old) => ({ ...old, ...some })).catch(() => undefined);
}

/** Asks the browser not to evict what is kept. It may refuse. */
export function persist(): void {
  if ("storage" in navigator) navigator.storage.persist().catch(() => false);
}

async function forget(): Promise<void> {
  erased.value = true;
  book.value = undefined;
  if (lasting.value) await store("readonly", ({ transaction }) => transaction.db.close());
}

export async function erase(): Promise<void> {
  otherTabs.postMessage("erased");
  if (lasting.value) await clear(store); // At once, even if a frozen tab holds the database open.
  await forget();
  if (lasting.value) indexedDB.deleteDatabase(DATABASE);
  if ("serviceWorker" in navigator)
    await (await navigator.serviceWorker.getRegistration())?.unregister();
  if ("caches" in window) {
    const own = (await caches.keys()).filter((name) => name.startsWith("tales-"));
    await Promise.all(own.map((name) => caches.delete(name)));
  }
}

otherTabs.onmessage = ({ data }) => {
  if (!erased.value) void (data === "erased" ? forget() : recall());
};
