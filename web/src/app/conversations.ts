/** Rooms, contacts and shared passphrases, as the one kind of thing that the screens list. */

import { computed } from "@preact/signals";
import { hexToBytes } from "@noble/curves/utils.js";
import { hex } from "../core/bytes";
import { StegaError } from "../core/errors";
import {
  type AddressBook,
  type Contact,
  labelOf,
  roomsOf,
  roomWithId,
  withRoom,
} from "../core/keys/address_book";
import type { Room } from "../core/keys/address_book/room";
import type { Source } from "../core/keys/plain";
import { sortedBy } from "../core/sequences";
import { stretched } from "./passcode";
import { book, changeBook, records } from "./storage";
import { contactId, type Message, type Records, type SharedPassphrase } from "./store/records";
import { t } from "./words";

export type Conversation = { id: string; name: string } & (
  | { kind: "room"; room: Room }
  | { kind: "contact"; contact: Contact; book: AddressBook }
  | { kind: "passphrase"; words?: string }
);

const DAY = 86_400_000;

/** Every name is compared with every other, which is too much to do for each message. */
const labels = new Map<string, string[]>();

function labelsOf(held: AddressBook): string[] {
  const all = JSON.stringify(held.contacts.map(({ name, card }) => [name, hex(card.key)]));
  const found = labels.get(all) ?? held.contacts.map(({ name }) => labelOf(held, name));
  labels.clear();
  labels.set(all, found);
  return found;
}

function inBook(held: AddressBook): Conversation[] {
  const names = labelsOf(held);
  return [
    ...roomsOf(held).map((room) => ({ kind: "room" as const, id: room.id, name: room.name, room })),
    ...held.contacts.map((contact, index) => {
      const [id, name] = [contactId(held, contact.card.key), names[index] ?? contact.name];
      return { kind: "contact" as const, id, name, contact, book: held };
    }),
  ];
}

export const conversations = computed((): Conversation[] => [
  ...(book.value ? inBook(book.value) : []),
  ...records.value.passphrases.map((one) => ({ kind: "passphrase" as const, ...one })),
]);

export const conversationWith = (id?: string): Conversation | undefined =>
  conversations.value.find((one) => one.id === id);

export function idOfSource(source: Source, held?: AddressBook): string {
  if (source.kind !== "contact") return source.id;
  return held ? contactId(held, hexToBytes(source.key)) : "";
}

/** By the day that each bears, and within a day as they came. */
export function messagesOf(id: string): Message[] {
  const own = records.value.messages.filter(({ conversation }) => conversation === id);
  const asTheyCame = sortedBy(own, ({ time }) => time);
  return sortedBy(asTheyCame, ({ day, time }) => day ?? Math.floor(time / DAY));
}

/** Its id is stored, so a guess at that costs an Argon2id, as a guess at a story does. */
export async function sharedPassphrase(words: string, name = ""): Promise<SharedPassphrase> {
  return { id: hex((await stretched(words, records.value.salt)).subarray(0, 6)), name, words };
}

function freeName(passphrases: SharedPassphrase[], number = 1): string {
  const name = t("Passphrase {number}", { number });
  return passphrases.some((one) => one.name === name) ? freeName(passphrases, number + 1) : name;
}

/** One that is here already keeps its place, and its name unless another is given. */
export function withPassphrase(old: Records, given: SharedPassphrase): Records {
  const known = old.passphrases.find(({ id }) => id === given.id);
  const updated = { ...given, name: given.name || (known?.name ?? freeName(old.passphrases)) };
  const passphrases = old.passphrases.map((one) => (one === known ? updated : one));
  return { ...old, passphrases: known ? passphrases : [...passphrases, updated] };
}

export const withMessage = (old: Records, id: string, some: Partial<Message>): Records => ({
  ...old,
  messages: old.messages.map((one) => (one.id === id ? { ...one, ...some } : one)),
});

/** The edit gets the room as it is stored, which another tab may have changed. */
export const changeRoom = (id: string, edit: (room: Room) => Room): Promise<void> =>
  changeBook((old) => {
    const room = roomWithId(old, id);
    if (!room) throw new StegaError("InvalidRoom", { cause: "unknown" });
    return withRoom(old, edit(room));
  });
