/** What restoring a backup changes. It never destroys a key, and adds no contact unasked. */

import { equalBytes } from "../core/bytes";
import {
  type AddressBook,
  adding,
  type Contact,
  haveSameRooms,
  withRoomsOf,
} from "../core/keys/address_book";
import { keyOf } from "../core/keys/address_book/cards";
import { StegaError } from "../core/errors";
import { withKey } from "./contacts";

export interface Books {
  /** None until the user makes a card or restores one. */
  current?: AddressBook;
  /** Those that a restore has replaced, kept until the user deletes them. */
  former: AddressBook[];
}

export type Plan =
  | { kind: "first" }
  | { kind: "replace" }
  /** Nothing records a removal, so any of the `absent` may be someone whom the user removed. */
  | { kind: "merge"; absent: Contact[] };

export interface Restored {
  kind: Plan["kind"];
  added: Contact[];
  /** Each was chosen, but can't stand beside the contacts here. */
  refused: { contact: Contact; error: StegaError }[];
}

const sameIdentity = (one: AddressBook, other: AddressBook): boolean =>
  equalBytes(keyOf(one.identity), keyOf(other.identity));

export function planFor(current: AddressBook | undefined, backup: AddressBook): Plan {
  if (!current) return { kind: "first" };
  if (!sameIdentity(current, backup)) return { kind: "replace" };
  const absent = backup.contacts.filter(({ card }) => !withKey(current, card.key));
  return { kind: "merge", absent };
}

/** Of a backup of the same identity, only the `chosen` contacts are added, and every room. */
export function restoring(
  { current, former }: Books,
  backup: AddressBook,
  chosen: readonly Contact[],
): [Books, Restored] {
  const { kind } = planFor(current, backup);
  if (!current || kind === "replace") {
    const books = { current: backup, former: current ? [current, ...former] : former };
    return [books, { kind, added: [...backup.contacts], refused: [] }];
  }
  const report: Restored = { kind, added: [], refused: [] };
  let merged = withRoomsOf(current, backup);
  for (const contact of chosen) {
    try {
      merged = adding(merged, contact.name, contact.card);
      report.added.push(contact);
    } catch (error) {
      if (!(error instanceof StegaError)) throw error;
      report.refused.push({ contact, error });
    }
  }
  return [{ current: merged, former }, report];
}

const isCopy = (one: AddressBook, other: AddressBook): boolean =>
  sameIdentity(one, other) &&
  haveSameRooms(one, other) &&
  one.contacts.length === other.contacts.length &&
  one.contacts.every(({ card }) => withKey(other, card.key));

/** By content and not by place, since another tab may have changed the list. */
export const withoutFormer = (books: Books, book: AddressBook): Books => ({
  ...books,
  former: books.former.filter((other) => !isCopy(other, book)),
});

/** The undo of a replacement. The book in use is kept in its turn. */
export function switchingBack(books: Books, book: AddressBook): Books {
  const { current, former } = withoutFormer(books, book);
  if (former.length === books.former.length) return books;
  return { current: book, former: current ? [current, ...former] : former };
}
