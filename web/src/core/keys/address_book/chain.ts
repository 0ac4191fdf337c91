/** A room's key schedule. Each day's key gives the next day's, and never the one before. */

import { hkdf } from "@noble/hashes/hkdf.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { equalBytes, utf8 } from "../../bytes";
import { randomBytes } from "../../random";

export const KEY_BYTES = 16;
/** Days are counted from 1970-01-01, in UTC, so a time zone makes no difference. */
export const LAST_DAY = 0xffff;
const DAY_MILLISECONDS = 86_400_000;

export const today = (): number => Math.floor(Date.now() / DAY_MILLISECONDS);

/** As 2026-12-31. */
export const dateOf = (day: number): string =>
  new Date(day * DAY_MILLISECONDS).toISOString().slice(0, 10);

export const derive = (key: Uint8Array, purpose: string, size: number): Uint8Array =>
  hkdf(sha256, key, undefined, utf8(`stega-bot 3 room ${purpose}`), size);

/** The keys from one day on. Renewing a room starts a new chain. */
export interface Chain {
  first: number;
  /** The first day's. */
  key: Uint8Array;
  /** Someone who was removed can still compute later keys, so those open nothing. */
  last: number;
}

export type DayKey = [day: number, key: Uint8Array];

export const newChain = (first: number): Chain => ({
  first,
  key: randomBytes(KEY_BYTES),
  last: LAST_DAY,
});

/** Without the keys of earlier days. */
export function since({ first, key, last }: Chain, day: number): Chain {
  for (; first < day; first++) key = derive(key, "next", KEY_BYTES);
  return { first, key, last };
}

/** Each day that it holds from `first` to `last`, with that day's key. */
export function keysOf(chain: Chain, first: number, last: number): DayKey[] {
  const keys: DayKey[] = [];
  for (let day = Math.max(first, chain.first); day <= Math.min(last, chain.last); day++) {
    chain = since(chain, day);
    keys.push([day, chain.key]);
  }
  return keys;
}

/** Whether the two are one chain, held from different days. */
export const continues = (one: Chain, other: Chain): boolean =>
  equalBytes(since(one, other.first).key, since(other, one.first).key);
