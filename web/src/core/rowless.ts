/**
 * Stories that need no row: the reader has the text, the model and a source of keys.
 *
 * The opening follows the writer's prompt and carries nothing. The rest follows a fixed prompt and
 * that opening, and carries a salt and an envelope.
 */

import { sha256 } from "@noble/hashes/sha2.js";
import { equalBytes, joined, utf8 } from "./bytes";
import { paddedSize } from "./compression";
import * as envelope from "./envelope";
import { MAX_BEGIN_CHARS } from "./limits";
import type { Model } from "./model";
import { at, lengthOf } from "./sequences";
import { Draft } from "./story/candidates";
import { Context, continuation } from "./story/context";
import { DEFAULT, type Profile } from "./story/profiles";
import { type Reading, tokensOf, Transcript } from "./story/reader";

export const SALT_BYTES = 8;
const CHECK_BYTES = 4;
const HEADER_BYTES = CHECK_BYTES + 2;
const [WHOLE, PART] = [utf8("stega-bot 2 whole"), utf8("stega-bot 2 part")];

/** Each under a number that says whose it is. */
export type Keys = [number, Uint8Array][];

export interface KeySource {
  /** The keys that a story may have. */
  keys(salt: Uint8Array, opening: Uint8Array): Promise<Keys>;
}

export interface KeyMaker extends KeySource {
  /** A new story's salt and key, from as many random bytes as a salt has. */
  fresh(noise: Uint8Array, opening: Uint8Array): Promise<{ salt: Uint8Array; key: Uint8Array }>;
}

export interface Part {
  /** The start of the whole packed secret's hash, which keeps two secrets' parts apart. */
  check: Uint8Array;
  number: number;
  count: number;
  piece: Uint8Array;
  /** Which of the source's keys opened it. */
  key: number;
  salt: Uint8Array;
}

export const checkOf = (pieces: readonly Uint8Array[]): Uint8Array =>
  sha256(joined(...pieces)).subarray(0, CHECK_BYTES);

/** The body's context, and the tokens of the first sentence, the first two, and so on. */
export function opened(model: Model, tokens: readonly number[], most: number) {
  const draft = new Draft(model, DEFAULT);
  const ends: number[] = [];
  for (const token of tokens) {
    if (ends.length === most || !draft.extend([token])) break;
    if (draft.complete) {
      ends.push(draft.tokens.length);
      if (lengthOf(draft.text) >= MAX_BEGIN_CHARS) break;
    }
  }
  const first = draft.vocabulary.text(tokens.slice(0, ends[0] ?? 0));
  return { context: new Context(model, continuation(first)), ends };
}

/** Readings under each profile, after each number of opening sentences. */
export function transcribe(
  model: Model,
  profiles: readonly Profile[],
  [fewest, most]: [number, number],
  line: string,
): Transcript {
  const tokens = tokensOf(model, line);
  const { context, ends } = opened(model, tokens, most);
  const overhead = SALT_BYTES + envelope.TAG_BYTES + HEADER_BYTES;
  const ways = ends
    .slice(fewest - 1)
    .flatMap((lead) =>
      profiles.map((profile) => ({ profile, lead, size: overhead + profile.part_bytes })),
    );
  return new Transcript(context, line, tokens, ways);
}

export function seal(key: Uint8Array, pieces: readonly Uint8Array[], index: number): Uint8Array {
  if (pieces.length === 1) return envelope.seal(key, at(pieces, 0), WHOLE);
  const place = Uint8Array.of(index + 1, pieces.length);
  return envelope.seal(key, joined(checkOf(pieces), place, at(pieces, index)), PART);
}

function partOf(
  key: Uint8Array,
  sealed: readonly Uint8Array[],
): Omit<Part, "key" | "salt"> | undefined {
  const whole = envelope.unseal(key, sealed, WHOLE);
  if (whole) return { check: checkOf([whole]), number: 1, count: 1, piece: whole };
  const plain = envelope.unseal(key, sealed, PART);
  if (!plain || plain.length <= HEADER_BYTES) return undefined;
  const [number, count] = [at(plain, CHECK_BYTES), at(plain, CHECK_BYTES + 1)];
  return {
    check: plain.subarray(0, CHECK_BYTES),
    number,
    count,
    piece: plain.subarray(HEADER_BYTES),
  };
}

/** The part that a reading holds, and its message's size: with no header, each is tried. */
export async function unseal(
  source: KeySource,
  { draft, lead, extractor, size: largest }: Reading,
): Promise<{ value: Part; size: number } | undefined> {
  const opening = draft.vocabulary.data(draft.tokens.slice(0, lead));
  const smallest = SALT_BYTES + envelope.TAG_BYTES + paddedSize(1);
  for (let size = smallest; size <= largest && extractor.holds(size); size++) {
    for (let messages = extractor.messages(size); messages.length;) {
      const salt = at(messages, 0).subarray(0, SALT_BYTES);
      const alike = messages.filter((message) => equalBytes(message.subarray(0, SALT_BYTES), salt));
      const sealed = alike.map((message) => message.subarray(SALT_BYTES));
      for (const [index, key] of await source.keys(salt, opening)) {
        const part = partOf(key, sealed);
        if (part) return { value: { ...part, key: index, salt }, size };
      }
      messages = messages.slice(alike.length); // They are in order.
    }
  }
  return undefined;
}
