/** What the user has typed and been shown. It lives in memory only, and outlasts a change of tab. */

import { effect, type Signal, signal } from "@preact/signals";
import type { AddressBook, Contact } from "../core/contacts/book";
import type { Card } from "../core/contacts/cards";
import type { Findings } from "../core/scanning";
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

export interface Revealed {
  secret: Uint8Array;
  mended: boolean;
  /** Its writer, or its reader if it is one's `own`. None if a passphrase opened it. */
  contact?: string;
  own: boolean;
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
  attached: fleeting<{ name: string; bytes: Uint8Array } | "card" | undefined>(undefined),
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
  found: fleeting<{ secrets: Revealed[]; incomplete: Findings["incomplete"] } | undefined>(
    undefined,
  ),
  /** The models that might yet open it. */
  untried: fleeting<Listing[]>([]),
  trouble: fleeting<unknown>(undefined),
};
