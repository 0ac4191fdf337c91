/** All that the page knows of its user, when each thing expires, and what may be kept in the clear. */

import { sha256 } from "@noble/hashes/sha2.js";
import { hex, joined } from "../../core/bytes";
import { type AddressBook, bookOn, roomsOf } from "../../core/keys/address_book";
import { today } from "../../core/keys/address_book/chain";
import { isWhole, roomIdIn } from "../../core/keys/address_book/invitations";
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
  /** Its model, key and signature. While those are the same, one story can be written again alone. */
  recipe?: string;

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
  /** Stories that were handed to the page, or that it has begun to read. */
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

/** It differs for each of the user's cards, so a story by an earlier card is never offered. */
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

/** The id of the room, if its secret is an invitation. */
export const invitedTo = ({ secret }: Message): string | undefined =>
  secret && isWhole(secret) ? roomIdIn(secret) : undefined;

/** Without the rooms' old keys, old messages, and those of conversations that are gone. */
export function withoutExpired(records: Records): Records {
  const { current, former, messages, parts, paste } = records;
  const days = lifetimes(records);
  const stays = (one: Message | WaitingPart) => isWithin(days.get(one.conversation) ?? 0, one);
  return {
    ...records,
    current: current && bookOn(current, today()),
    former: former.map((book) => bookOn(book, today())),
    // An invitation opens its room for good, whatever the window.
    messages: messages.filter((one) => stays(one) && (!invitedTo(one) || isWithin(1, one))),
    parts: parts.filter(stays),
    paste: paste && isWithin(1, paste) ? paste : undefined,
  };
}

/**
 * What is stored with no passcode, after a change from `old` to `next`: no secret or passphrase,
 * and only the stories that are yet to be posted. Another tab's stay as they are `stored`.
 */
export function withoutSecrets(next: Records, old: Records, stored: Message[]): Records {
  const [before, after] = [new Set(old.messages), new Set(next.messages)];
  const changed = next.messages.filter((message) => !before.has(message));
  const outdated = new Set(old.messages.filter((one) => !after.has(one)).map(({ id }) => id));
  const messages = [...stored.filter(({ id }) => !outdated.has(id)), ...changed]
    .filter((message) => message.stories?.some(({ sent }) => !sent) && isWithin(1, message))
    .map(({ id, conversation, time, own, stories, renewals }) => {
      return { id, conversation, time, own, stories, renewals };
    });
  const passphrases = next.passphrases.map(({ id, name }) => ({ id, name }));
  return withoutExpired({ ...next, passphrases, messages, parts: [] });
}

/** The `stored` records, with the messages and passphrases that this tab has in `memory`. */
export const withSecrets = (stored: Records, memory: Records): Records => ({
  ...stored,
  passphrases: stored.passphrases.map((one) => {
    return { ...one, words: memory.passphrases.find(({ id }) => id === one.id)?.words };
  }),
  messages: memory.messages,
  parts: memory.parts,
});

/** A name for each thing that must leave the disk when it leaves the records. */
function traces({ current, former, passphrases, messages, parts, paste }: Records): string[] {
  const keys = (current ? [current, ...former] : former).flatMap((book) => [
    book.identity,
    ...book.contacts.map(({ card }) => card.key),
    ...roomsOf(book).flatMap(({ chains }) => chains.map(({ key }) => key)),
  ]);
  return [
    ...[...keys, ...parts.map(({ opened }) => opened.storyId)].map(hex),
    ...[...passphrases, ...messages].map(({ id }) => id),
    ...(paste ? [paste.text] : []),
  ];
}

export function hasLost(old: Records, next: Records): boolean {
  const kept = new Set(traces(next));
  return traces(old).some((trace) => !kept.has(trace));
}
