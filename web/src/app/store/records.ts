/** All that the page knows of its user, when each thing expires, and what may be kept in the clear. */

import { sha256 } from "@noble/hashes/sha2.js";
import { hex, joined } from "../../core/bytes";
import { type AddressBook, bookOn, roomsOf } from "../../core/keys/address_book";
import { today } from "../../core/keys/address_book/chain";
import type { Source } from "../../core/keys/plain";
import { randomBytes } from "../../core/random";
import type { OpenedPart } from "../../core/revealing";

const DAY = 86_400_000;
const HISTORY_DAYS = 7;

export interface Books {
  /** None until the user makes a card, makes or joins a room, or restores a backup. */
  current?: AddressBook;
  /** Those that a restore has replaced, kept until the user deletes them. */
  former: AddressBook[];
}

export interface SharedPassphrase {
  /** The same words give the same id, so they are recognised when they are typed again. */
  id: string;
  /** Empty until the user gives one. */
  name: string;
  /** None after a reload with no passcode. */
  words?: string;
}

export interface Story {
  text: string;
  sent?: "copied" | "shared";
}

export interface Message {
  id: string;
  conversation: string;
  /** When it was written or first read here. */
  time: number;
  own: boolean;
  /** None for a decoy, and after a reload with no passcode. */
  secret?: Uint8Array;
  /** Of a file. */
  name?: string;

  // Of one that was written here.
  stories?: Story[];
  decoy?: boolean;
  /** Its room's, at the time. After another renewal, someone who was removed could read it. */
  renewals?: number;

  // Of one that was read here.
  storyId?: string;
  sender?: string;
  /** The day of a room's story. */
  day?: number;
  seen?: boolean;
  mended?: boolean;
  /** Whether it is under a key from before its room's last renewal. */
  retired?: boolean;
}

/** One story of a long secret that lacks others. */
export interface WaitingPart {
  conversation: string;
  time: number;
  /** The fingerprint of the model that read it, which alone can unpack it. */
  model: string;
  opened: OpenedPart<Source>;
}

export interface Records extends Books {
  passphrases: SharedPassphrase[];
  /** For the passphrases' ids. */
  salt: Uint8Array;
  messages: Message[];
  parts: WaitingPart[];
  /** A text that is yet to be read. */
  paste?: { text: string; time: number };
  /** The `marksOf` the book in the last backup. */
  backedUp: string[];
}

export const noRecords = (): Records => ({
  former: [],
  passphrases: [],
  salt: randomBytes(16),
  messages: [],
  parts: [],
  backedUp: [],
});

/** A conversation's id goes into the browser's history, so it shows no name and no key. */
export const contactId = ({ identity }: AddressBook, key: Uint8Array): string =>
  hex(sha256(joined(identity, key)).subarray(0, 16));

/** One for each thing in a book that only a backup would bring back. */
export const marksOf = (book: AddressBook): string[] => [
  contactId(book, new Uint8Array()),
  ...book.contacts.map(({ card }) => contactId(book, card.key)),
  ...roomsOf(book).map(({ id, renewals }) => `${id} ${String(renewals)}`),
];

/** For each conversation, the days for which its messages stay. */
function lifetimes({ current, former, passphrases }: Records): Map<string, number> {
  const days = new Map(passphrases.map(({ id }) => [id, HISTORY_DAYS]));
  for (const book of current ? [...former, current] : former) {
    for (const { card } of book.contacts) days.set(contactId(book, card.key), HISTORY_DAYS);
    for (const room of roomsOf(book)) days.set(room.id, Math.min(room.days, HISTORY_DAYS));
  }
  return days;
}

/** A time that lies ahead counts too, or a clock that was wrong would keep a secret for years. */
const isWithin = (days: number, { time }: { time: number }): boolean =>
  Math.abs(Date.now() - time) < days * DAY;

/** Without the rooms' old keys, old messages, and those of conversations that are gone. */
export function withoutExpired(records: Records): Records {
  const { current, former, messages, parts, paste } = records;
  const days = lifetimes(records);
  const stays = (one: Message | WaitingPart) => isWithin(days.get(one.conversation) ?? 0, one);
  return {
    ...records,
    current: current && bookOn(current, today()),
    former: former.map((book) => bookOn(book, today())),
    messages: messages.filter(stays),
    parts: parts.filter(stays),
    paste: paste && isWithin(1, paste) ? paste : undefined,
  };
}

/** What is stored with no passcode: no secret or passphrase, and only the last day's own stories. */
export const withoutSecrets = (records: Records): Records => ({
  ...records,
  passphrases: records.passphrases.map(({ id, name }) => ({ id, name })),
  messages: records.messages
    .filter((message) => message.stories && isWithin(1, message))
    .map(({ id, conversation, time, own, stories, renewals }) => {
      return { id, conversation, time, own, stories, renewals };
    }),
  parts: [],
});

/** The `stored` records, with the secrets that only this tab's `memory` has. */
export function withSecrets(stored: Records, memory: Records): Records {
  const known = new Set(memory.messages.map(({ id }) => id));
  return {
    ...stored,
    passphrases: stored.passphrases.map((one) => {
      return { ...one, words: memory.passphrases.find(({ id }) => id === one.id)?.words };
    }),
    messages: [...stored.messages.filter(({ id }) => !known.has(id)), ...memory.messages],
    parts: memory.parts,
  };
}
