/** Recipients and key holders as plain values, which can cross to a worker. */

import type { KeyHolder, Keys, Recipient } from ".";
import { hex } from "../bytes";
import { type AddressBook, roomsOf } from "./address_book";
import type { Card, Identity } from "./address_book/cards";
import type { Room } from "./address_book/room";
import { ContactHolder, ContactRecipient } from "./contact";
import { Passphrase } from "./passphrase";
import { RoomHolder, RoomRecipient } from "./room";

export type Seal =
  { passphrase: string } | { identity: Identity; card: Card } | { room: Room; today: number };

export type Lock = { passphrase: string; id: string } | { book: AddressBook; today: number };

/** The key that opened a story. It is the same tomorrow, and after a contact is renamed. */
export type Source =
  | { kind: "passphrase"; id: string }
  /** The `key` is the card's, in hexadecimal. An `own` story is to them, and not from them. */
  | { kind: "contact"; key: string; own: boolean }
  | { kind: "room"; id: string; day: number; retired: boolean };

export function recipientOf(seal: Seal): Recipient {
  if ("room" in seal) return new RoomRecipient(seal.room, seal.today);
  if ("card" in seal) return new ContactRecipient(seal.identity, seal.card);
  return new Passphrase(seal.passphrase);
}

function relabelled<Label>(
  holder: KeyHolder<Label>,
  sourceOf: (label: Label) => Source,
): KeyHolder<Source> {
  return {
    saltSizes: holder.saltSizes,
    voices: holder.voices,
    async keys(...given): Promise<Keys<Source>> {
      return (await holder.keys(...given)).map(([label, key]) => [sourceOf(label), key]);
    },
  };
}

export function holdersOf(lock: Lock): KeyHolder<Source>[] {
  if ("passphrase" in lock) {
    const { passphrase, id } = lock;
    return [relabelled(new Passphrase(passphrase), () => ({ kind: "passphrase", id }))];
  }
  const { book, today } = lock;
  const holders: KeyHolder<Source>[] = [];
  if (book.contacts.length) {
    const contacts = book.contacts.map(({ card }) => ({ name: hex(card.key), card }));
    holders.push(
      relabelled(new ContactHolder({ ...book, contacts }), ({ contact, own }) => {
        return { kind: "contact", key: contact, own };
      }),
    );
  }
  if (roomsOf(book).length) {
    holders.push(
      relabelled(new RoomHolder(roomsOf(book), today), ({ room, day, retired }) => {
        return { kind: "room", id: room, day, retired };
      }),
    );
  }
  return holders;
}
