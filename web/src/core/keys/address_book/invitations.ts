/**
 * An invitation: today's key and the room's settings, as one line or as a story's secret.
 *
 * It opens every later day too, so it is as secret as the room.
 */

import { bytesToNumberBE, hexToBytes, numberToBytesBE } from "@noble/curves/utils.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { base32nopad } from "@scure/base";
import { equalBytes, hex, joined, textOf, utf8 } from "../../bytes";
import { StegaError } from "../../errors";
import { withoutNoise } from "./cards";
import { KEY_BYTES, LAST_DAY } from "./chain";
import { cleanName } from "./names";
import { believes, checked, ID_BYTES, MAX_NAME_CHARS, type Room, writingChain } from "./room";

/** Of a text that holds one. */
const MAX_INVITATION_CHARS = 65536;
const PREFIX = "stegaroom1";

/** The whole size, the id, the renewals, the day, its key, the window and the model. */
const HEAD_BYTES = 2 + ID_BYTES + 2 + 2 + KEY_BYTES + 1 + 4;
const CHECK_BYTES = 4;
const LINE = new RegExp(`${PREFIX}((?:(?!${PREFIX})[a-z2-7])*)`, "g");

const refusal = (cause = "") => new StegaError("InvalidInvitation", { cause });

const numberOf = (bytes: Uint8Array): number => Number(bytesToNumberBE(bytes));

const withCheck = (body: Uint8Array): Uint8Array =>
  joined(body, sha256(joined(utf8("stega-bot 3 invitation"), body)).subarray(0, CHECK_BYTES));

/** The short form, for a story to a contact. */
export function packed(room: Room, today: number): Uint8Array {
  const chain = writingChain(room, today);
  const words = utf8([room.language, room.name, ...room.voice].join("\n"));
  const head = [
    numberToBytesBE(HEAD_BYTES + words.length + CHECK_BYTES, 2),
    hexToBytes(room.id),
    numberToBytesBE(room.renewals, 2),
    numberToBytesBE(chain.first, 2),
    chain.key,
    Uint8Array.of(room.days),
    hexToBytes(room.model),
  ];
  return withCheck(joined(...head, words));
}

export const invitationLine = (data: Uint8Array): string =>
  PREFIX + base32nopad.encode(data).toLowerCase();

export const isWhole = (data: Uint8Array): boolean =>
  data.length > HEAD_BYTES &&
  numberOf(data.subarray(0, 2)) === data.length &&
  equalBytes(data, withCheck(data.subarray(0, -CHECK_BYTES)));

export const roomIdIn = (data: Uint8Array): string => hex(data.subarray(2, 2 + ID_BYTES));

/** Words after the line may pass for Base32, so its own size says where it ends. */
function decoded(run: string): Uint8Array {
  const filled = run.toUpperCase().padEnd(8 * Math.ceil(run.length / 8), "A");
  const data = base32nopad.decode(filled).subarray(0, Math.floor((5 * run.length) / 8));
  const size = numberOf(data.subarray(0, 2));
  if (data.length < Math.max(size, 2)) throw refusal("cut");
  return data.subarray(0, size);
}

/** The short form, from itself or from any text that has the line. None if there is no line. */
export function findInvitation(given: string | Uint8Array): Uint8Array | undefined {
  if (given.length > MAX_INVITATION_CHARS) throw refusal("long");
  if (typeof given !== "string" && isWhole(given)) return given;
  const text = withoutNoise(typeof given === "string" ? given : textOf(given)).toLowerCase();
  const [found, ...others] = Array.from(text.matchAll(LINE), ([, run = ""]) => decoded(run));
  if (!found) {
    // UTF-16 has a zero beside each letter.
    if (text.replaceAll("\0", "").includes(PREFIX)) throw refusal("encoding");
    return undefined;
  }
  if (![found, ...others].every(isWhole)) throw refusal("damaged");
  if (others.some((other) => !equalBytes(other, found))) throw refusal("several");
  return found;
}

/** Anything that no room may have throws on the way. */
function unpacked(data: Uint8Array, me: string): Room {
  let end = 2;
  const take = (size: number) => data.slice(end, (end += size));
  const [id, renewals, day] = [hex(take(ID_BYTES)), numberOf(take(2)), numberOf(take(2))];
  const [key, days, model] = [take(KEY_BYTES), numberOf(take(1)), hex(take(4))];
  const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
  const words = decoder.decode(data.subarray(HEAD_BYTES, -CHECK_BYTES));
  const [language = "", name = "", ...voice] = words.split("\n");
  const [chains, seen] = [[{ first: day, key, last: LAST_DAY }], new Map<string, number>()];
  return checked({ name, me, id, model, chains, day, days, renewals, language, voice, seen });
}

/** The room that an invitation leads into, for someone who will sign as `me`. */
export function accept(given: string | Uint8Array, me: string, today: number): Room {
  const [name, data] = [cleanName(me, MAX_NAME_CHARS), findInvitation(given)];
  if (!data) throw refusal();
  let room: Room;
  try {
    room = unpacked(data, name);
  } catch {
    throw refusal("unfit");
  }
  if (today < room.day && !believes(room, today)) throw refusal("future");
  return room;
}
