/** How the screens tell contacts apart. A name can pass to another person, so they go by the key. */

import { equalBytes, hex } from "../core/bytes";
import { type AddressBook, type Contact, labelOf } from "../core/keys/address_book";

export const idOf = (contact: Contact): string => hex(contact.card.key);

export const withKey = (book: AddressBook | undefined, key: Uint8Array): Contact | undefined =>
  book?.contacts.find(({ card }) => equalBytes(card.key, key));

interface Labelled {
  contact: Contact;
  label: string;
}

/** Every name is compared with every other, which is too much to do at each keystroke. */
const remembered = new WeakMap<AddressBook, Labelled[]>();

/** Each contact with what the user is shown, which tells apart names that look alike. */
export function labelled(book?: AddressBook): Labelled[] {
  if (!book) return [];
  const rows =
    remembered.get(book) ??
    book.contacts.map((contact) => ({ contact, label: labelOf(book, contact.name) }));
  remembered.set(book, rows);
  return [...rows];
}
