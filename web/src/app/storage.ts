/** Keeps the records: encrypted if there is a passcode, and otherwise without their secrets. */

import { batch, computed, signal } from "@preact/signals";
import { StegaError } from "../core/errors";
import { type AddressBook, newBook } from "../core/keys/address_book";
import * as databases from "./store/databases";
import {
  hasLost,
  noRecords,
  type Records,
  withoutExpired,
  withoutSecrets,
  withSecrets,
} from "./store/records";
import { decrypted, encrypted, serialised, type VaultKey } from "./store/vault";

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

const { LOCK } = databases;
const otherTabs = new BroadcastChannel(LOCK);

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
  return lasting.peek() ? await navigator.locks.request(LOCK, unlessErased) : unlessErased();
}

/** Takes the key and all that it opened out of memory. Says whether there was one. */
export function forgetKey(): boolean {
  const wasHeld = !!key;
  key = undefined;
  records.value = noRecords();
  return wasHeld;
}

/** As they are stored. None if they are under a passcode that this tab hasn't been given. */
async function load(given = key): Promise<Records | undefined> {
  if (!lasting.peek()) return records.peek();
  const { vault, book: current, former = [], rest } = await databases.load();
  passcodeSalt.value = vault?.salt;
  if (vault) {
    const opened = given && (await decrypted(vault, given));
    if (!opened) locked.value = true;
    return opened;
  }
  [key, locked.value] = [undefined, false];
  return { ...noRecords(), salt: records.peek().salt, ...rest, current, former };
}

const whole = (stored: Records): Records =>
  passcodeSalt.peek() ? stored : withSecrets(stored, records.peek());

async function stowed(kept: Records, under: VaultKey | undefined): Promise<databases.Stored> {
  const { current, former, ...rest } = kept;
  return under ? { vault: await encrypted(kept, under) } : { book: current, former, rest };
}

/** An edit may throw, and then nothing changes. Whatever has expired is erased on the way. */
export async function change(edit: (old: Records) => Records): Promise<void> {
  await inTurn(async () => {
    const stored = await load();
    const under = key;
    // Also if the page was locked meanwhile: with no key, the records would be written in the clear.
    if (!stored || (passcodeSalt.peek() && !under)) throw new StegaError("Cancelled");
    const old = whole(stored);
    records.value = withoutExpired(old); // The edit may refuse because this tab was behind.
    const next = withoutExpired(edit(records.peek()));
    const kept = under ? next : withoutSecrets(next, old, stored.messages);
    if (lasting.peek() && serialised(kept) !== serialised(stored)) {
      const save = hasLost(stored, kept) ? databases.move : databases.overwrite;
      await save(await stowed(kept, under));
      otherTabs.postMessage("changed");
    }
    if (key === under && !erased.peek()) records.value = next;
  });
}

/** For messages. With no passcode they live in memory, so a full disk doesn't stop them. */
export async function note(edit: (old: Records) => Records): Promise<void> {
  await change(edit).catch((error: unknown) => {
    if (!(error instanceof DOMException) || passcodeSalt.peek()) throw error;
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

/** When another tab has changed something. */
async function refresh(): Promise<void> {
  const stored = await load();
  if (stored && (key ?? !locked.peek())) records.value = withoutExpired(whole(stored));
  choices.value = await databases.loadChoices();
}

/** At the start. Only then does a failure mean that the browser keeps nothing. */
export async function recall(): Promise<void> {
  await inTurn(async () => {
    records.value = withoutExpired((await load()) ?? records.peek());
    choices.value = await databases.loadChoices();
    await databases.deleteLeftovers();
  }).catch(() => (lasting.value = !!passcodeSalt.peek()));
  if ("storage" in navigator) navigator.storage.persisted().then(notePersisted, () => false);
}

/** Says whether it was the right key. */
export async function unlockWith(given: VaultKey): Promise<boolean> {
  await inTurn(async () => {
    const opened = await load(given);
    if (!opened || !passcodeSalt.peek()) return;
    key = given;
    batch(() => {
      records.value = withoutExpired(opened);
      locked.value = false;
    });
  });
  await expire();
  return !locked.peek();
}

/** Sets, changes or removes the passcode. */
export async function keepUnder(next: VaultKey | undefined): Promise<void> {
  await inTurn(async () => {
    const stored = await load();
    if (!stored) throw new StegaError("Cancelled");
    const held = withoutExpired(whole(stored));
    await databases.move(await stowed(next ? held : withoutSecrets(held, noRecords(), []), next));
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
    await databases.saveChoices(chosen);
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
  // A browser that seemed to keep nothing may only have failed once.
  if (lasting.value) await navigator.locks.request(LOCK, databases.deleteAll);
  else await databases.deleteAll().catch(() => undefined);
  // The service worker stays. Without it, text that is shared to the page would go to the host.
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
