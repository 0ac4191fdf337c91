/** What one device holds of a room, and how the clock, stories and invitations change that. */

import { hexToBytes } from "@noble/curves/utils.js";
import { hex } from "../../bytes";
import { StegaError } from "../../errors";
import { randomBytes } from "../../random";
import { at } from "../../sequences";
import {
  type Chain,
  continues,
  type DayKey,
  KEY_BYTES,
  keysOf,
  LAST_DAY,
  newChain,
  since,
} from "./chain";
import { cleanName, skeletons } from "./names";
import { checkVoice } from "./room_voices";

const [DEFAULT_DAYS, MAX_DAYS] = [30, 90];
export const MAX_NAME_CHARS = 32;
export const ID_BYTES = 4;

/** One member's clock may be a day ahead, and another's a day behind. */
const SKEW = 2;
/** Days beyond the window. A clock that has jumped further is more likely wrong than not. */
const LONGEST_ABSENCE = 180;
const [MOST_CHAINS, MOST_SEEN] = [8, 3000];
const MOST_MISSED_RENEWALS = 100;

/** Each change gives a new room. Store it, since that is what erases old keys. */
export interface Room {
  name: string;
  /** The name that this device signs with. Any member can use any name. */
  me: string;
  /** In hexadecimal. It is the same after a renewal. */
  id: string;
  /** The first eight digits of the fingerprint of the model that every member uses. */
  model: string;
  /** The last is written with. */
  chains: readonly Chain[];
  /** The latest at which this device believed its clock. */
  day: number;
  /** The window: how long a day's key is kept. */
  days: number;
  renewals: number;
  language: string;
  voice: readonly string[];
  /** The ids of the stories opened here, in hexadecimal, with their days. */
  seen: ReadonlyMap<string, number>;
}

/** Every room is made through this. */
export function checked(room: Room): Room {
  const { name, me, id, model, chains, day, days, renewals } = room;
  if ([name, me].some((one) => cleanName(one, MAX_NAME_CHARS) !== one || !skeletons(one).length)) {
    throw new StegaError("InvalidName");
  }
  if (days < 1 || days > MAX_DAYS) throw new StegaError("InvalidRoom", { cause: "days" });
  checkVoice(room.voice, room.language);
  const numbers = [day, days, renewals, ...chains.flatMap(({ first, last }) => [first, last])];
  if (
    ![id, model].every((digits) => /^[0-9a-f]{8}$/.test(digits)) ||
    chains.at(-1)?.last !== LAST_DAY ||
    chains.some(({ key }) => key.length !== KEY_BYTES) ||
    !numbers.every((number) => Number.isInteger(number) && number >= 0 && number <= LAST_DAY)
  ) {
    throw new StegaError("InvalidRoom");
  }
  return room;
}

export function newRoom(
  name: string,
  me: string,
  fingerprint: string,
  today: number,
  {
    days = DEFAULT_DAYS,
    language = "en",
    voice = [],
  }: Partial<Pick<Room, "days" | "language" | "voice">> = {},
): Room {
  return checked({
    name: cleanName(name, MAX_NAME_CHARS),
    me: cleanName(me, MAX_NAME_CHARS),
    id: hex(randomBytes(ID_BYTES)),
    model: fingerprint.slice(0, 8),
    chains: [newChain(today)],
    day: today,
    days,
    renewals: 0,
    language,
    voice,
    seen: new Map(),
  });
}

// The clock

export function believes({ chains, day, days }: Room, today: number): boolean {
  const latest = Math.min(day + days + LONGEST_ABSENCE, LAST_DAY - SKEW);
  return at(chains, -1).first - SKEW <= today && today <= latest;
}

/** Without the keys that are older than the window. A clock in doubt erases none. */
export const roomOn = (room: Room, today: number): Room =>
  believes(room, today) ? confirming(room, today) : room;

/** The same, where the user or someone else's story vouches for the day. */
export function confirming(room: Room, today: number): Room {
  const oldest = today - room.days;
  const chains = room.chains
    .filter(({ last }) => last >= oldest)
    .map((chain) => since(chain, oldest));
  const seen = new Map([...room.seen].filter(([, day]) => day >= oldest));
  return checked({ ...room, chains, day: today, seen });
}

/** From the day that a new story or invitation bears. */
export function writingChain(room: Room, today: number): Chain {
  if (!believes(room, today)) {
    throw new StegaError("WrongClock", { cause: today > room.day ? "ahead" : "behind" });
  }
  return since(at(room.chains, -1), today);
}

/**
 * Each day, its key, and whether that is from before the last renewal.
 * With a clock in doubt, the days near the last believed one are tried too.
 */
export function readingKeys(room: Room, today: number): [...DayKey, retired: boolean][] {
  const { chains, day, days } = room;
  const within = (first: number, last: number) =>
    chains.flatMap((chain) =>
      keysOf(chain, first, last).map((pair): [...DayKey, boolean] => [
        ...pair,
        chain !== chains.at(-1),
      ]),
    );
  const keys = within(today - days, today + SKEW);
  if (believes(room, today)) return keys;
  return [...keys, ...within(day - days, day + Math.floor(days / 2) + SKEW)];
}

// Stories

/** Someone else's story shows that its day has come, whatever this clock says. */
export function havingOpened(room: Room, story: Uint8Array, day: number, sender: string): Room {
  const seen = new Map([...new Map(room.seen).set(hex(story), day)].slice(-MOST_SEEN));
  const noted = { ...room, seen };
  return sender !== room.me && day > room.day + SKEW ? confirming(noted, day) : noted;
}

// Members

/** With a key that only those who are invited again will have. */
export function renewed(room: Room, today: number): Room {
  const lead = at(room.chains, -1).first - SKEW - today;
  const wasAhead = lead > 0 && lead <= LONGEST_ABSENCE;
  const chains = [newChain(wasAhead ? today : writingChain(room, today).first)];
  return merged({ ...room, chains, renewals: room.renewals + 1 }, room);
}

/** With all that another copy of the room holds. The one renewed more often leads. */
export function merged(room: Room, other: Room): Room {
  if (other.renewals > room.renewals) {
    const newer = { ...room, chains: other.chains, renewals: other.renewals };
    return merged(newer, { ...room, seen: other.seen, day: other.day });
  }
  const [chains, closing] = [[...room.chains], at(room.chains, -1).first + 1];
  for (const chain of [...other.chains].reverse()) {
    const index = chains.findIndex((one) => continues(one, chain));
    const ours = chains[index];
    if (!ours) chains.unshift({ ...chain, last: Math.min(chain.last, closing) });
    else if (chain.first < ours.first) chains[index] = { ...chain, last: ours.last };
  }
  const [seen, day] = [new Map([...other.seen, ...room.seen]), Math.max(room.day, other.day)];
  return checked({ ...room, chains: chains.slice(-MOST_CHAINS), seen, day });
}

/** An invitation changes only the key, and never to one that someone removed may have. */
export function rejoined(room: Room, invited: Room): Room {
  const refusal = (cause: string) => new StegaError("InvalidInvitation", { cause });
  const [current, offered] = [at(room.chains, -1), at(invited.chains, -1)];
  if (continues(current, offered)) return merged(room, { ...invited, renewals: room.renewals });
  const missed = invited.renewals - room.renewals;
  if (missed < 0 || room.chains.some((chain) => continues(chain, offered))) throw refusal("old");
  if (missed === 0) throw refusal("rival");
  if (missed > MOST_MISSED_RENEWALS || offered.first < current.first - SKEW) throw refusal("stale");
  return merged(room, invited);
}

// Storage

/** For JSON. It has the keys in the clear. */
export interface RoomFields extends Omit<Room, "chains" | "seen"> {
  chains: [first: number, key: string, last: number][];
  seen: Record<string, number>;
}

export const toFields = (room: Room): RoomFields => ({
  ...room,
  chains: room.chains.map(({ first, key, last }) => [first, hex(key), last]),
  seen: Object.fromEntries(room.seen),
});

/** Anything of another shape throws on the way. So does an unknown field, which would be lost. */
export function fromFields(fields: RoomFields): Room {
  const { name, me, id, model, chains, day, days, renewals, language, voice, seen, ...unknown } =
    fields;
  if (Object.keys(unknown).length || !Object.values(seen).every(Number.isInteger)) {
    throw new StegaError("InvalidRoom");
  }
  const digits = (given: string) => hex(hexToBytes(given));
  return checked({
    name,
    me,
    id: digits(id),
    model: digits(model),
    chains: chains
      .slice(-MOST_CHAINS)
      .map(([first, key, last]) => ({ first, key: hexToBytes(key), last })),
    day,
    days,
    renewals,
    language,
    voice,
    seen: new Map(Object.entries(seen).map(([story, opened]) => [digits(story), opened])),
  });
}
