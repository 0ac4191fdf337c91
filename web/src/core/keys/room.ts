/**
 * A room: a group shares a key that moves forward each day. The key that opens gives the date.
 *
 * There are no counters and no roster, so a second device and a missed story need no care. The price
 * is that any member can sign with any name: a signature would cost over 100 words.
 */

import type { KeyHolder, Keys, Recipient } from ".";
import { hex } from "../bytes";
import { StegaError } from "../errors";
import type { Revealed } from "../revealing";
import { type Voice, voiceFrom } from "../story/voices";
import { type AddressBook, roomWithId, withRoom } from "./address_book";
import { dateOf, derive } from "./address_book/chain";
import { cleanName } from "./address_book/names";
import {
  havingOpened,
  MAX_NAME_CHARS,
  readingKeys,
  type Room,
  writingChain,
} from "./address_book/room";
import { quotes } from "./address_book/room_voices";

/** The model keeps its work on a voice for as long as that is the same object. */
const voices = new Map<string, Voice>();

function voiceOf({ voice: lines, language }: Room): Voice | undefined {
  if (!lines.length) return undefined;
  const name = [language, ...lines].join("\n");
  const voice = voices.get(name) ?? voiceFrom(lines, language);
  voices.set(name, voice);
  return voice;
}

/** The label of a room's key. */
export interface RoomDay {
  /** Its id. */
  room: string;
  day: number;
  /** Whether it is from before the last renewal, so that someone who was removed has it. */
  retired: boolean;
  /** Around a renewal, one day has several keys. */
  number: number;
}

const storyKey = (room: Room, day: number, key: Uint8Array): Uint8Array =>
  derive(key, `story ${room.id} ${String(day)}`, 64);

export class RoomRecipient implements Recipient {
  readonly saltBytes = 0;
  readonly sender: string;
  readonly voice: Voice | undefined;
  private readonly key: Uint8Array;

  constructor(
    private readonly room: Room,
    today: number,
  ) {
    const { first, key } = writingChain(room, today);
    this.key = storyKey(room, first, key);
    this.sender = room.me;
    this.voice = voiceOf(room);
  }

  storyKey(): Promise<Uint8Array> {
    return Promise.resolve(this.key);
  }

  accepts(text: string): boolean {
    return !quotes(this.room.voice, text);
  }
}

export class RoomHolder implements KeyHolder<RoomDay> {
  readonly saltSizes = { 3: 0 };
  readonly voices: Voice[];
  private readonly held: Keys<RoomDay> = [];

  constructor(rooms: readonly Room[], today: number) {
    this.voices = rooms.flatMap((room) => voiceOf(room) ?? []);
    for (const room of rooms) {
      const once = new Map(readingKeys(room, today).map((entry) => [entry.join(), entry]));
      for (const [number, [day, key, retired]] of [...once.values()].entries()) {
        this.held.push([{ room: room.id, day, retired, number }, storyKey(room, day, key)]);
      }
    }
  }

  keys(): Promise<Keys<RoomDay>> {
    return Promise.resolve(this.held);
  }
}

/** What is known of a story that a room's key opened. */
export interface RoomStory {
  room: string;
  sender: string;
  date: string;
  /** Whether this device had opened it before. */
  seen: boolean;
  retired: boolean;
}

/** Any member can put anything there. */
function shownSender(given = ""): string {
  try {
    return cleanName(given, MAX_NAME_CHARS);
  } catch {
    return "?";
  }
}

/** Store the book that it gives. */
export function noteOpened(
  book: AddressBook,
  revealed: Revealed<RoomDay>,
): [AddressBook, RoomStory] {
  const { key, storyId } = revealed;
  const [room, sender] = [roomWithId(book, key.room), shownSender(revealed.sender)];
  if (!room) throw new StegaError("InvalidRoom", { cause: "unknown" });
  const story = {
    room: room.name,
    sender,
    date: dateOf(key.day),
    seen: room.seen.has(hex(storyId)),
    retired: key.retired,
  };
  return [withRoom(book, havingOpened(room, storyId, key.day, sender)), story];
}
