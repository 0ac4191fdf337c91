/** An identity with its contacts, and the JSON that holds them. Each change gives a new book. */

import { hexToBytes } from "@noble/curves/utils.js";
import { equalBytes, hex, textOf, utf8 } from "../../bytes";
import { StegaError } from "../../errors";
import { MAX_CONTACTS, MAX_NAME_CHARS } from "../../limits";
import { randomBytes } from "../../random";
import { distinct, lengthOf } from "../../sequences";
import { type Card, cardLine, type Identity, KEY_BYTES, keyOf, parseCard } from "./cards";
import { seal, unseal } from "./exports";
import { skeletons } from "./names";

const TAG_BYTES = 4;

export interface Contact {
  name: string;
  card: Card;
}

export interface AddressBook {
  identity: Identity;
  contacts: readonly Contact[];
}

export const newBook = (): AddressBook => ({ identity: randomBytes(KEY_BYTES), contacts: [] });

function cleanName(given: string): string {
  const words = given.slice(0, 16 * MAX_NAME_CHARS).split(/\p{White_Space}/u);
  const name = words.filter(Boolean).join(" ").normalize("NFC");
  if (
    !name ||
    lengthOf(name) > MAX_NAME_CHARS ||
    /[\p{Cc}\p{Cs}\u2028-\u202e\u2066-\u2069]/u.test(name)
  ) {
    throw new StegaError("InvalidName");
  }
  return name;
}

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
  const name = cleanName(given);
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

interface Fields {
  identity: string;
  contacts: { name: string; card: string }[];
}

/** Anything of another shape throws on the way. */
function fromJson(text: string): AddressBook {
  const fields = JSON.parse(text) as Fields;
  if (fields.contacts.length > MAX_CONTACTS) throw new RangeError("too many contacts");
  const identity = hexToBytes(fields.identity);
  const contacts = fields.contacts.map(({ name, card }) => ({
    name: cleanName(name),
    card: parseCard(card),
  }));
  const keys = [keyOf(identity), ...contacts.map(({ card }) => card.key)].map(hex);
  const names = contacts.map(({ name }) => name);
  if ([keys, names].some((all) => distinct(all).length < all.length)) {
    throw new RangeError("a key or a name is there twice");
  }
  return { identity, contacts };
}

/** The text of an export file. */
export function sealed(book: AddressBook, passphrase: string): Promise<string> {
  const fields: Fields = {
    identity: hex(book.identity),
    contacts: book.contacts.map(({ name, card }) => ({ name, card: cardLine(card) })),
  };
  return seal(utf8(JSON.stringify(fields)), passphrase);
}

/** From any text that has the export in it. */
export async function unsealed(text: string, passphrase: string): Promise<AddressBook> {
  const plain = await unseal(text, passphrase);
  try {
    return fromJson(textOf(plain));
  } catch {
    throw new StegaError("InvalidAddressBook");
  }
}
