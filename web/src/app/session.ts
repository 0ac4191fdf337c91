/** What the user has typed and been shown. It lives in memory only, and outlasts a change of tab. */

import { effect, type Signal, signal } from "@preact/signals";
import type { AddressBook, Contact } from "../core/keys/address_book";
import type { Card } from "../core/keys/address_book/cards";
import type { Correspondent } from "../core/keys/contact";
import type { Findings } from "../core/revealing";
import type { Listing } from "../worker/shelf";
import type { WrittenStories } from "./recipe";
import type { Plan, Restored } from "./restoring";
import { erased } from "./storage";

export type Tab = "write" | "read" | "contacts" | "settings";

export type Sheet =
  | { kind: "add"; card?: Card }
  | { kind: "contact"; key: Uint8Array }
  | { kind: "restore"; backup: AddressBook; plan: Plan }
  | { kind: "restored"; backup: AddressBook; report: Restored }
  | { kind: "export" | "import" | "erase" };

/** What the models that were `tried` have made of a paste. A passphrase's key has no label. */
export interface Gathered extends Omit<
  Findings<Correspondent | undefined>,
  "cause" | "unfinished"
> {
  tried: Listing[];
}

function fleeting<T>(initial: T): Signal<T> {
  const held = signal(initial);
  effect(() => {
    if (erased.value) held.value = initial;
  });
  return held;
}

export const tab = signal<Tab>("write");
export const sheet = fleeting<Sheet | undefined>(undefined);

export const writing = {
  secret: fleeting(""),
  /** It takes the place of the typed secret. One's card is looked up when needed: it can change. */
  attached: fleeting<{ name: string; bytes: Uint8Array } | "card" | "decoy" | undefined>(undefined),
  /** As they were when chosen. None for a passphrase. */
  reader: fleeting<Contact | undefined>(undefined),
  passphrase: fleeting(""),
  /** Whether the passphrase was refused as guessable. */
  refused: fleeting(false),
  begin: fleeting(""),
  /** While the stories are written. They may not be sent yet. */
  draft: fleeting<string[]>([]),
  /** They stay until others are finished. */
  written: fleeting<WrittenStories | undefined>(undefined),
  trouble: fleeting<unknown>(undefined),
};

export const reading = {
  story: fleeting(""),
  passphrase: fleeting(""),
  found: fleeting<Gathered | undefined>(undefined),
  trouble: fleeting<unknown>(undefined),
};
