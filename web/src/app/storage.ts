/** All that the page keeps but for its own files: contacts, rooms and a few choices. Never a secret. */

import { computed, signal } from "@preact/signals";
import { clear, createStore, getMany, promisifyRequest, update } from "idb-keyval";
import { type AddressBook, bookOn, haveSameRooms, newBook } from "../core/keys/address_book";
import { today } from "../core/keys/address_book/chain";
import type { Books } from "./restoring";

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

export const books = signal<Books>({ former: [] });
export const book = computed(() => books.value.current);
export const choices = signal<Choices>({});
/** False where the browser keeps nothing, as some do in a private window. */
export const lasting = signal(true);
export const erased = signal(false);

/** The browser has dropped the identity since the page read it. */
export class CardGone extends Error {}

/** Without the keys that are older than their rooms' windows. */
const asOfToday = ({ current, former }: Books): Books => ({
  current: current && bookOn(current, today()),
  former: former.map((one) => bookOn(one, today())),
});

/** One transaction reads and writes, so two tabs can't undo each other's changes. */
const rewrite = (edit: (old: Books) => Books): Promise<void> =>
  store("readwrite", async (things) => {
    const [current, former = []] = (await Promise.all(
      ["book", "former"].map((key) => promisifyRequest<unknown>(things.get(key))),
    )) as [AddressBook?, AddressBook[]?];
    const edited = asOfToday(edit({ current, former }));
    things.put(edited.current, "book");
    things.put(edited.former, "former");
    await promisifyRequest(things.transaction);
  });

/** It also erases the rooms' old keys from what is stored. */
export async function recall(): Promise<void> {
  try {
    const [current, former = [], chosen = {}] = (await getMany(
      ["book", "former", "choices"],
      store,
    )) as [AddressBook?, AddressBook[]?, Choices?];
    if (erased.value) return;
    books.value = asOfToday({ current, former });
    choices.value = chosen;
    if ([current, ...former].some((one) => one && !haveSameRooms(one, bookOn(one, today())))) {
      // If the disk is full the books still open, and the next load tries again.
      await rewrite((old) => old).catch(() => undefined);
    }
  } catch {
    lasting.value = false;
  }
}

async function storing(write: () => Promise<unknown>): Promise<void> {
  if (erased.value) return;
  await write();
  otherTabs.postMessage("changed");
  await recall();
}

export async function changeBooks(edit: (old: Books) => Books): Promise<void> {
  if (!lasting.value) {
    if (!erased.value) books.value = asOfToday(edit(books.value));
    return;
  }
  await storing(() => rewrite(edit)).catch(async (error: unknown) => {
    await recall(); // The edit may have refused because this tab was behind.
    throw error;
  });
}

/** The only place where a key is made. If another tab was first, its key stands. */
export async function makeBook(): Promise<void> {
  await changeBooks((old) => ({ ...old, current: old.current ?? newBook() }));
  persist();
}

export const changeBook = (edit: (old: AddressBook) => AddressBook): Promise<void> =>
  changeBooks((old) => {
    if (!old.current) throw new CardGone();
    return { ...old, current: edit(old.current) };
  });

export function choose(some: Choices): void {
  choices.value = { ...choices.value, ...some };
  if (!lasting.value) return;
  const write = () => update<Choices>("choices", (old) => ({ ...old, ...some }), store);
  // A choice that can't be stored still holds for this visit.
  storing(write).catch(() => undefined);
}

/** Asks the browser not to evict what is kept. It may refuse. */
export function persist(): void {
  if ("storage" in navigator) navigator.storage.persist().catch(() => false);
}

async function forget(): Promise<void> {
  erased.value = true;
  books.value = { former: [] };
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
