/** An identity with its contacts, and the file that holds them. Each change gives a new book. */

import { gcm } from "@noble/ciphers/aes.js";
import { hexToBytes } from "@noble/curves/utils.js";
import { base64 } from "@scure/base";
import { equalBytes, hex, joined, textOf, utf8 } from "../bytes";
import { StegaError } from "../errors";
import { foldPassphrase, stretch } from "../keys";
import { MAX_BOOK_BYTES, MAX_CONTACTS, MAX_NAME_CHARS } from "../limits";
import { randomBytes } from "../random";
import { distinct, lengthOf } from "../sequences";
import { type Card, cardLine, type Identity, KEY_BYTES, keyOf, parseCard } from "./cards";

const HEADER = "stega-bot contacts 1";
const SALT_BYTES = 16;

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

const caseless = (name: string): string => name.toLowerCase().toUpperCase();

/** A known name never takes another key. Its model may change. */
export function adding(book: AddressBook, given: string, card: Card): AddressBook {
  const name = cleanName(given);
  const known = book.contacts.find((contact) => caseless(contact.name) === caseless(name));
  const others = book.contacts.filter((contact) => contact !== known);
  const isThis = (key: Uint8Array) => equalBytes(key, card.key);
  if (isThis(keyOf(book.identity))) throw new StegaError("InvalidCard", { cause: "own" });
  if (others.some((other) => isThis(other.card.key))) {
    throw new StegaError("ContactConflict", { cause: "key" });
  }
  if (known && !isThis(known.card.key)) throw new StegaError("ContactConflict");
  if (others.length >= MAX_CONTACTS) throw new StegaError("ContactConflict", { cause: "full" });
  return { ...book, contacts: [...others, { name: known?.name ?? name, card }] };
}

export const without = (book: AddressBook, name: string): AddressBook => ({
  ...book,
  contacts: book.contacts.filter((contact) => contact.name !== name),
});

/** An export of the same identity adds its contacts to these. Any other takes their place. */
export function importing(book: AddressBook, exported: AddressBook): AddressBook {
  if (!equalBytes(keyOf(book.identity), keyOf(exported.identity))) return exported;
  const known = new Set(book.contacts.map(({ card }) => hex(card.key)));
  return exported.contacts
    .filter(({ card }) => !known.has(hex(card.key)))
    .reduce((merged, { name, card }) => adding(merged, name, card), book);
}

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
  const names = contacts.map(({ name }) => caseless(name));
  if ([keys, names].some((all) => distinct(all).length < all.length)) {
    throw new RangeError("a key or a name is there twice");
  }
  return { identity, contacts };
}

async function cipherFor(passphrase: string, salt: Uint8Array) {
  const key = await stretch(foldPassphrase(passphrase), salt);
  return gcm(key.subarray(0, 32), key.subarray(32, 44), utf8(HEADER));
}

/** The text of an export file. */
export async function sealed(book: AddressBook, passphrase: string): Promise<string> {
  const fields: Fields = {
    identity: hex(book.identity),
    contacts: book.contacts.map(({ name, card }) => ({ name, card: cardLine(card) })),
  };
  const salt = randomBytes(SALT_BYTES);
  const body = (await cipherFor(passphrase, salt)).encrypt(utf8(JSON.stringify(fields)));
  return `${HEADER}\n${base64.encode(joined(salt, body)).replace(/.{1,76}/g, "$&\n")}`;
}

function orRefuse<T>(work: () => T, cause = ""): T {
  try {
    return work();
  } catch {
    throw new StegaError("InvalidAddressBook", { cause });
  }
}

export async function unsealed(text: string, passphrase: string): Promise<AddressBook> {
  const [before, encoded = ""] = text.length > MAX_BOOK_BYTES ? [] : text.split(HEADER);
  const body = orRefuse(() => base64.decode(encoded.replace(/\s/g, "")));
  if (before?.trim() || body.length <= SALT_BYTES) throw new StegaError("InvalidAddressBook");
  const cipher = await cipherFor(passphrase, body.subarray(0, SALT_BYTES));
  const plain = orRefuse(() => cipher.decrypt(body.subarray(SALT_BYTES)), "passphrase");
  return orRefuse(() => fromJson(textOf(plain)));
}
