/** Keeps the records: encrypted if there is a passcode, and otherwise without their secrets. */

import { batch, computed, signal } from "@preact/signals";
import { StegaError } from "../core/errors";
import { type AddressBook, newBook } from "../core/keys/address_book";
import { harmless, inTheClear } from "./store/databases";
import {
  noRecords,
  type Records,
  withoutExpired,
  withoutSecrets,
  withSecrets,
} from "./store/records";
import { decrypted, encrypted, type Vault, type VaultKey } from "./store/vault";

/** A locked page needs these, so they are in the clear. */
export interface Choices {
  /** A fingerprint. */
  model?: string;
  /** Of the page's own words. */
  locale?: string;
  /** These two are of the text. */
  language?: string;
  style?: string;
  /** How fast this device wrote last, in the unit of `estimates`. */
  pace?: number;
  /** Whether the offer of a passcode has had its answer. */
  asked?: boolean;
}

const NAME = "tales";
const otherTabs = new BroadcastChannel(NAME);

export const records = signal(noRecords());
export const book = computed(() => records.value.current);
export const choices = signal<Choices>({});
/** False where the browser keeps nothing, as some do in a private window. */
export const lasting = signal(true);
/** Whether the browser has promised not to evict what is kept. */
export const persisted = signal(false);
export const erased = signal(false);
/** The salt of the passcode, if there is one. */
export const passcodeSalt = signal<Uint8Array | undefined>(undefined);
export const locked = signal(false);

const notePersisted = (granted: boolean) => (persisted.value = granted);

let key: VaultKey | undefined;

/** The browser has dropped the identity since the page read it. */
export class CardGone extends Error {}

/** One tab reads and writes at a time, so none can undo another's change. */
async function inTurn<T>(work: () => Promise<T>): Promise<T | undefined> {
  const unlessErased = () => (erased.peek() ? undefined : work());
  return lasting.peek() ? await navigator.locks.request(NAME, unlessErased) : unlessErased();
}

/** Takes the key and all that it opened out of memory. Says whether there was one. */
export function forgetKey(): boolean {
  const wasHeld = !!key;
  key = undefined;
  records.value = noRecords();
  return wasHeld;
}

/** None if they are under a passcode that this tab hasn't been given. */
async function read(given = key): Promise<Records | undefined> {
  if (!lasting.peek()) return records.peek();
  const [vault] = (await harmless.get("vault")) as [Vault?];
  passcodeSalt.value = vault?.salt;
  if (vault) {
    const opened = given && (await decrypted(vault, given));
    if (!opened) locked.value = true;
    return opened;
  }
  [key, locked.value] = [undefined, false];
  const [current, former = [], rest] = (await inTheClear.get("book", "former", "rest")) as [
    AddressBook?,
    AddressBook[]?,
    Records?,
  ];
  const memory = records.peek();
  return withSecrets({ ...memory, ...rest, current, former }, memory);
}

async function write(next: Records, under: VaultKey | undefined): Promise<void> {
  if (!lasting.peek()) return;
  if (under) return harmless.set({ vault: await encrypted(next, under) });
  const { current, former, ...rest } = withoutSecrets(next);
  await inTheClear.set({ book: current, former, rest });
}

/** An edit may throw, and then nothing changes. Whatever has expired is erased on the way. */
export async function change(edit: (old: Records) => Records): Promise<void> {
  await inTurn(async () => {
    const old = await read();
    const under = key;
    // Also if the page was locked meanwhile: with no key, the records would be written in the clear.
    if (!old || (passcodeSalt.peek() && !under)) throw new StegaError("Cancelled");
    records.value = withoutExpired(old); // The edit may refuse because this tab was behind.
    const next = withoutExpired(edit(records.peek()));
    await write(next, under);
    if (key === under && !erased.peek()) records.value = next;
    otherTabs.postMessage("changed");
  });
}

/** For messages: if the disk is full, they still stay for this visit. */
export async function note(edit: (old: Records) => Records): Promise<void> {
  await change(edit).catch((error: unknown) => {
    if (!(error instanceof DOMException)) throw error;
    records.value = withoutExpired(edit(records.peek()));
  });
}

/** Erases what has expired. If the disk is full the records still open, and it is tried again. */
export const expire = (): Promise<void> => change((old) => old).catch(() => undefined);

export const changeBook = (edit: (old: AddressBook) => AddressBook): Promise<void> =>
  change((old) => {
    if (!old.current) throw new CardGone();
    return { ...old, current: edit(old.current) };
  });

/** The only place where an identity is made. If another tab was first, its identity stands. */
export async function changeOrMakeBook(edit = (old: AddressBook) => old): Promise<void> {
  await change((old) => ({ ...old, current: edit(old.current ?? newBook()) }));
  persist();
}

async function refresh(): Promise<void> {
  const [held, [chosen]] = [await read(), await harmless.get("choices")];
  if (held && (key ?? !locked.peek())) records.value = withoutExpired(held);
  const [first] = chosen || passcodeSalt.peek() ? [] : await inTheClear.get("choices");
  choices.value = chosen ?? first ?? {};
}

/** At the start. Only then does a failure mean that the browser keeps nothing. */
export async function recall(): Promise<void> {
  await inTurn(refresh).catch(() => (lasting.value = !!passcodeSalt.peek()));
  if ("storage" in navigator) {
    navigator.storage.persisted().then(notePersisted, () => false);
  }
}

/** Says whether it was the right key. */
export async function unlockWith(given: VaultKey): Promise<boolean> {
  await inTurn(async () => {
    const opened = await read(given);
    if (!opened || !passcodeSalt.peek()) return;
    key = given;
    batch(() => {
      records.value = withoutExpired(opened);
      locked.value = false;
    });
    await inTheClear.delete(); // In case the page was closed while the passcode was being set.
  });
  await expire();
  return !locked.peek();
}

/** Sets, changes or removes the passcode. The new copy is whole before the old one goes. */
export async function keepUnder(next: VaultKey | undefined): Promise<void> {
  await inTurn(async () => {
    const held = await read();
    if (!held) throw new StegaError("Cancelled");
    await write(held, next);
    await harmless.set({ choices: choices.peek(), ...(!next && { vault: undefined }) });
    if (next) await inTheClear.delete();
    [key, passcodeSalt.value] = [next, next?.salt];
    otherTabs.postMessage("changed");
  });
}

export function lockEveryTab(): void {
  otherTabs.postMessage("locked");
  locked.value = true;
}

export function choose(some: Choices): void {
  const chosen = (choices.value = { ...choices.value, ...some });
  if (!lasting.value) return;
  // A choice that can't be stored still holds for this visit.
  inTurn(async () => {
    await harmless.set({ choices: chosen });
    choices.value = { ...choices.peek(), ...some }; // A `refresh` may have come between.
    otherTabs.postMessage("changed");
  }).catch(() => undefined);
}

/** Asks the browser not to evict what is kept. It may refuse. */
export function persist(): void {
  if ("storage" in navigator) navigator.storage.persist().then(notePersisted, () => false);
}

function forgetAll(): void {
  erased.value = true;
  forgetKey();
}

export async function erase(): Promise<void> {
  otherTabs.postMessage("erased");
  forgetAll();
  if (lasting.value) {
    await navigator.locks.request(NAME, () =>
      Promise.all([inTheClear.delete(), harmless.delete()]),
    );
  }
  if ("serviceWorker" in navigator)
    await (await navigator.serviceWorker.getRegistration())?.unregister();
  if ("caches" in window) {
    const own = (await caches.keys()).filter((name) => name.startsWith("tales-"));
    await Promise.all(own.map((name) => caches.delete(name)));
  }
}

otherTabs.onmessage = ({ data }) => {
  if (data === "erased") forgetAll();
  else if (data === "locked") locked.value = true;
  else inTurn(refresh).catch(() => undefined);
};
