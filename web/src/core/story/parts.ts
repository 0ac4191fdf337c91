/** A packed secret in parts, one for each story, and how a story says which it has. */

import { sha256 } from "@noble/hashes/sha2.js";
import { joined, utf8 } from "../bytes";
import { at, range } from "../sequences";
import type { Context } from "./context";

const CHECK_BYTES = 4;
export const HEADER_BYTES = CHECK_BYTES + 2;

export interface Part {
  /** Keeps two secrets' parts apart. It is the `checkOf` their pieces. */
  series: Uint8Array;
  /** From 1. */
  number: number;
  count: number;
  piece: Uint8Array;
}

export const checkOf = (pieces: readonly Uint8Array[]): Uint8Array =>
  sha256(joined(...pieces)).subarray(0, CHECK_BYTES);

export const partBytes = ({ series, number, count, piece }: Part): Uint8Array =>
  count > 1 ? joined(series, Uint8Array.of(number, count), piece) : piece;

export function parsePart(plain: Uint8Array, isWhole: boolean): Part | undefined {
  if (isWhole) return { series: checkOf([plain]), number: 1, count: 1, piece: plain };
  if (plain.length <= HEADER_BYTES) return undefined;
  return {
    series: plain.subarray(0, CHECK_BYTES),
    number: at(plain, CHECK_BYTES),
    count: at(plain, CHECK_BYTES + 1),
    piece: plain.subarray(HEADER_BYTES),
  };
}

/**
 * A story's associated data.
 *
 * Anyone can write a story's bits again with another model, which would unpack another secret.
 */
export function label(
  { version, model }: Context,
  isWhole: boolean,
  opening: Uint8Array,
): Uint8Array {
  const name = `stega-bot ${String(version)} ${isWhole ? "whole" : "part"}`;
  return version < 3 ? utf8(name) : joined(utf8(`${name}:${model.pin.fingerprint}:`), opening);
}

/** The fewest even parts of at most `most` bytes. */
export function split(packed: Uint8Array, most: number): Part[] {
  const [series, count] = [checkOf([packed]), Math.ceil(packed.length / most)];
  const cut = (index: number) => Math.floor((packed.length * index) / count);
  return range(1, count + 1).map((number) => {
    return { series, number, count, piece: packed.subarray(cut(number - 1), cut(number)) };
  });
}
