/** An identity with its contacts and rooms, and their JSON. Each change gives a new book. */

import { hexToBytes } from "@noble/curves/utils.js";
import { equalBytes, hex, textOf, utf8 } from "../../bytes";
import { StegaError } from "../../errors";
import { MAX_CONTACTS, MAX_NAME_CHARS } from "../../limits";
import { randomBytes } from "../../random";
import { distinct, sortedBy } from "../../sequences";
import { type Card, cardLine, type Identity, KEY_BYTES, keyOf, parseCard } from "./cards";
import { seal, unseal } from "./exports";
import { cleanName, skeletons } from "./names";
import {
  checked,
  fromFields,
  merged,
  rejoined,
  type Room,
  type RoomFields,
  roomOn,
  toFields,
} from "./room";

const MAX_ROOMS = 20;
const TAG_BYTES = 4;

export interface Contact {
  name: string;
  card: Card;
}

export interface AddressBook {
  identity: Identity;
  contacts: readonly Contact[];
  /** In the order of their ids. A book that has never had one may lack this. */
  rooms?: readonly Room[];
}

export const newBook = (): AddressBook => ({ identity: randomBytes(KEY_BYTES), contacts: [] });

const tagged = ({ name, card }: Contact): string =>
  `${name} #${hex(card.key.subarray(0, TAG_BYTES))}`;

const remembered = new WeakMap<Contact, string[]>();

/** The contacts that a name might mean. A stored book may hold several. */
function alike(book: AddressBook, name: string): Contact[] {
  const wanted = skeletons(name);
  return book.contacts.filter((contact) => {
    const own = remembered.get(contact) ?? [contact.name, tagged(contact)].flatMap(skeletons);
    remembered.set(contact, own);
    return own.some((skeleton) => wanted.includes(skeleton));
  });
}

/** How to show a contact's stored name: with its key's first digits, if it is ambiguous. */
export function labelOf(book: AddressBook, name: string): string {
  const contact = book.contacts.find((one) => one.name === name);
  return contact && alike(book, name).length !== 1 ? tagged(contact) : name;
}

/** Names that look alike are one name, which never takes another key. Its model may change. */
export function adding(book: AddressBook, given: string, card: Card): AddressBook {
  const name = cleanName(given, MAX_NAME_CHARS);
  if (!skeletons(name).length) throw new StegaError("InvalidName");
  const isThis = (key: Uint8Array) => equalBytes(key, card.key);
  const found = alike(book, name);
  const same = found.find((contact) => isThis(contact.card.key));
  if (!same && found.length > 1) throw new StegaError("ContactConflict", { cause: "ambiguous" });
  const known = same ?? found[0];
  const others = book.contacts.filter((contact) => contact !== known);
  if (isThis(keyOf(book.identity))) throw new StegaError("InvalidCard", { cause: "own" });
  if (others.some((other) => isThis(other.card.key))) {
    throw new StegaError("ContactConflict", { cause: "key" });
  }
  if (known && !isThis(known.card.key)) throw new StegaError("ContactConflict");
  if (others.length >= MAX_CONTACTS) throw new StegaError("ContactConflict", { cause: "full" });
  return { ...book, contacts: [...others, { name: known?.name ?? name, card }] };
}

/** By the name exactly as it is stored. */
export const without = (book: AddressBook, name: string): AddressBook => ({
  ...book,
  contacts: book.contacts.filter((contact) => contact.name !== name),
});

/** By the name exactly as it is stored. The new one must be as free as a new contact's. */
export function renaming(book: AddressBook, name: string, given: string): AddressBook {
  const contact = book.contacts.find((one) => one.name === name);
  return contact ? adding(without(book, name), given, contact.card) : book;
}

export const roomsOf = (book: AddressBook): readonly Room[] => book.rooms ?? [];

export const roomWithId = (book: AddressBook, id: string): Room | undefined =>
  roomsOf(book).find((room) => room.id === id);

const isNamed = (room: Room, name: string): boolean =>
  skeletons(room.name).some((skeleton) => skeletons(name).includes(skeleton));

export function roomNamed(book: AddressBook, name: string): Room {
  const found = roomsOf(book).find((room) => isNamed(room, name));
  if (!found) throw new StegaError("InvalidRoom", { cause: "unknown" });
  return found;
}

/** Adds it, or puts it in the place of its earlier state. */
export function withRoom(book: AddressBook, room: Room): AddressBook {
  const others = roomsOf(book).filter(({ id }) => id !== room.id);
  if (others.some((other) => isNamed(other, room.name))) {
    throw new StegaError("InvalidRoom", { cause: "name" });
  }
  if (others.length >= MAX_ROOMS) throw new StegaError("InvalidRoom", { cause: "full" });
  return { ...book, rooms: sortedBy([...others, room], ({ id }) => parseInt(id, 16)) };
}

/** If the room is here already, its earlier stories still open. */
export function joining(book: AddressBook, invited: Room): AddressBook {
  const known = roomWithId(book, invited.id);
  return withRoom(book, known ? checked({ ...rejoined(known, invited), me: invited.me }) : invited);
}

export function leaving(book: AddressBook, name: string): AddressBook {
  const gone = roomNamed(book, name);
  return { ...book, rooms: roomsOf(book).filter((room) => room !== gone) };
}

/** With the rooms that only `other` has, and all that it holds of the rest. */
export function withRoomsOf(book: AddressBook, other: AddressBook): AddressBook {
  for (const room of roomsOf(other)) {
    const known = roomWithId(book, room.id);
    book = withRoom(book, known ? merged(known, room) : room);
  }
  return book;
}

/** Without the keys that are older than their rooms' windows. */
export const bookOn = (book: AddressBook, today: number): AddressBook =>
  book.rooms ? { ...book, rooms: book.rooms.map((room) => roomOn(room, today)) } : book;

interface Fields {
  identity: string;
  contacts: { name: string; card: string }[];
  rooms?: RoomFields[];
}

/** Anything of another shape throws on the way. */
export function fromJson(text: string): AddressBook {
  const fields = JSON.parse(text) as Fields;
  if (fields.contacts.length > MAX_CONTACTS) throw new RangeError("too many contacts");
  const identity = hexToBytes(fields.identity);
  const contacts = fields.contacts.map(({ name, card }) => ({
    name: cleanName(name, MAX_NAME_CHARS),
    card: parseCard(card),
  }));
  const keys = [keyOf(identity), ...contacts.map(({ card }) => card.key)].map(hex);
  const names = contacts.map(({ name }) => name);
  if ([keys, names].some((all) => distinct(all).length < all.length)) {
    throw new RangeError("a key or a name is there twice");
  }
  return (fields.rooms ?? []).map(fromFields).reduce(withRoom, { identity, contacts });
}

/** It has the private key in the clear. */
export function toJson(book: AddressBook): string {
  const fields: Fields = {
    identity: hex(book.identity),
    contacts: book.contacts.map(({ name, card }) => ({ name, card: cardLine(card) })),
  };
  const rooms = roomsOf(book).map(toFields);
  return JSON.stringify(rooms.length ? { ...fields, rooms } : fields);
}

/** The text of an export file. */
export const sealed = (book: AddressBook, passphrase: string): Promise<string> =>
  seal(utf8(toJson(book)), passphrase);

/** From any text that has the export in it. */
export async function unsealed(text: string, passphrase: string): Promise<AddressBook> {
  const plain = await unseal(text, passphrase);
  try {
    return fromJson(textOf(plain));
  } catch {
    throw new StegaError("InvalidAddressBook");
  }
}
