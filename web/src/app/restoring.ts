/** What restoring a backup changes. It never destroys a key, and one clash doesn't stop the rest. */

import { equalBytes, hex } from "../core/bytes";
import { StegaError } from "../core/errors";
import {
  type AddressBook,
  adding,
  labelOf,
  roomsOf,
  roomWithId,
  withRoomsOf,
} from "../core/keys/address_book";
import type { Room } from "../core/keys/address_book/room";
import type { Books } from "./store/records";

/** A contact or a room that only the backup has, or a newer key to a room. */
export interface Addition {
  id: string;
  name: string;
  kind: "contact" | "room" | "key";
  /** Why it can't stand beside what is here. */
  clash?: StegaError;
}

export interface Restored {
  /** The backup's card is the first here, the one in use, or another. */
  kind: "first" | "merge" | "replace";
  additions: Addition[];
  books: Books;
}

const sameIdentity = (one: AddressBook, other: AddressBook): boolean =>
  equalBytes(one.identity, other.identity);

const withRoomFrom = (book: AddressBook, room: Room): AddressBook =>
  withRoomsOf(book, { ...book, rooms: [room] });

/** Nothing records a removal, so a merge adds only what is `wanted`. */
export function restoring(
  { current, former }: Books,
  backup: AddressBook,
  wanted: (id: string) => boolean = () => true,
): Restored {
  const kind = !current ? "first" : sameIdentity(current, backup) ? "merge" : "replace";
  const additions: Addition[] = [];
  // A room doesn't depend on a card, so those that are here stay.
  let book = current && kind === "merge" ? current : { ...backup, rooms: current?.rooms };

  function add(addition: Addition, edit: () => AddressBook): void {
    if (!wanted(addition.id)) return;
    try {
      book = edit();
      additions.push(addition);
    } catch (clash) {
      if (!(clash instanceof StegaError)) throw clash;
      additions.push({ ...addition, clash });
    }
  }

  const known = new Set(kind === "merge" ? book.contacts.map(({ card }) => hex(card.key)) : []);
  for (const { name, card } of backup.contacts.filter((one) => !known.has(hex(one.card.key)))) {
    const addition = { id: hex(card.key), name: labelOf(backup, name), kind: "contact" as const };
    add(addition, () => (kind === "merge" ? adding(book, name, card) : book));
  }
  for (const room of roomsOf(backup)) {
    const [{ id, name }, here] = [room, roomWithId(book, room.id)];
    if (here && here.renewals >= room.renewals) book = withRoomFrom(book, room);
    else add({ id, name, kind: here ? "key" : "room" }, () => withRoomFrom(book, room));
  }
  if (current && kind === "replace") former = [{ ...current, rooms: [] }, ...former];
  return { kind, additions, books: { current: book, former } };
}

const isCopy = (one: AddressBook, other: AddressBook): boolean => {
  const [ours, theirs] = [one, other].map(({ contacts }) =>
    contacts.map(({ card }) => hex(card.key)),
  );
  return sameIdentity(one, other) && String(ours) === String(theirs);
};

/** By content and not by place, since another tab may have changed the list. */
export const withoutFormer = (books: Books, book: AddressBook): Books => ({
  current: books.current,
  former: books.former.filter((other) => !isCopy(other, book)),
});

/** The undo of a replacement. The card in use is kept in its turn, and the rooms stay. */
export function switchingBack(books: Books, book: AddressBook): Books {
  const { current, former } = withoutFormer(books, book);
  if (former.length === books.former.length) return books;
  if (!current) return { current: book, former };
  return { current: withRoomsOf(book, current), former: [{ ...current, rooms: [] }, ...former] };
}
