/** What the user has typed and been shown. It lives in memory only, and outlasts a change of tab. */

import { effect, type Signal, signal } from "@preact/signals";
import type { Card } from "../core/contacts/cards";
import type { Listing } from "../worker/shelf";
import { erased } from "./storage";

export type Tab = "write" | "read" | "contacts" | "settings";

export type Sheet =
  | { kind: "add"; card?: Card }
  | { kind: "contact"; name: string }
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
export const passphrase = fleeting("");

export const writing = {
  secret: fleeting(""),
  /** It takes the place of the typed secret. */
  file: fleeting<{ name: string; bytes: Uint8Array } | undefined>(undefined),
  /** A contact's name, or empty for a passphrase. */
  reader: fleeting(""),
  begin: fleeting(""),
  /** While the stories are written. They may not be sent yet. */
  draft: fleeting<string[]>([]),
  stories: fleeting<string[]>([]),
  /** The secret and its lock, as they were when those were written. */
  madeOf: fleeting<unknown[]>([]),
  trouble: fleeting<unknown>(undefined),
};

export const reading = {
  story: fleeting(""),
  revealed: fleeting<Revealed | undefined>(undefined),
  /** The models that might yet open it. */
  untried: fleeting<Listing[]>([]),
  trouble: fleeting<unknown>(undefined),
};
