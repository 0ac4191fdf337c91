/** An identity, the card that makes it known, and the words that show a card to be genuine. */

import { x25519 } from "@noble/curves/ed25519.js";
import { bytesToNumberBE, bytesToNumberLE, hexToBytes } from "@noble/curves/utils.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { base32 } from "@scure/base";
import data from "built/data.json";
import { equalBytes, hex, joined, textOf, utf8 } from "../../bytes";
import { StegaError } from "../../errors";
import { MAX_CARD_CHARS } from "../../limits";
import { at, distinct, range } from "../../sequences";
import { LINE_BREAK, lower, withoutTyped } from "../../story/characters";

export const KEY_BYTES = 32;
const [MODEL_BYTES, CHECK_BYTES] = [4, 4];
const PREFIX = "stega1";
const PRIME = 2n ** 255n - 19n;
const [WORDS, WORD_BITS] = [16, 11];

/** An X25519 private key. */
export type Identity = Uint8Array;

export interface Card {
  key: Uint8Array;
  /** The first eight digits of the fingerprint of the model that its owner can run. */
  model: string;
}

export const keyOf = (identity: Identity): Uint8Array => x25519.getPublicKey(identity);

export const cardOf = (identity: Identity, fingerprint: string): Card => ({
  key: keyOf(identity),
  model: fingerprint.slice(0, 2 * MODEL_BYTES),
});

/** X25519's output, which is not yet fit to be a key. */
export function sharedWith(identity: Identity, card: Card): Uint8Array {
  try {
    return x25519.getSharedSecret(identity, card.key);
  } catch {
    throw new StegaError("InvalidCard", { cause: "unsafe" }); // A point of low order.
  }
}

const checked = (body: Uint8Array): Uint8Array =>
  joined(body, sha256(joined(utf8("stega-bot 2 card"), body)).subarray(0, CHECK_BYTES));

const isWhole = (bytes: Uint8Array): boolean =>
  equalBytes(bytes, checked(bytes.subarray(0, KEY_BYTES + MODEL_BYTES)));

/** The short form, for a card that travels as a story's secret. */
export const cardBytes = (card: Card): Uint8Array =>
  checked(joined(card.key, hexToBytes(card.model)));

export const cardLine = (card: Card): string =>
  PREFIX + base32.encode(cardBytes(card)).toLowerCase();

/** From the short form, or from any text that has the line in it. */
export function parseCard(given: string | Uint8Array): Card {
  if (given.length > MAX_CARD_CHARS) throw new StegaError("InvalidCard", { cause: "long" });
  const bytes =
    typeof given === "string"
      ? onlyCardIn(given)
      : isWhole(given)
        ? given
        : onlyCardIn(textOf(given));
  const card = {
    key: bytes.slice(0, KEY_BYTES),
    model: hex(bytes.subarray(KEY_BYTES, -CHECK_BYTES)),
  };
  // A second spelling of another key.
  if (bytesToNumberLE(card.key) >= PRIME) throw new StegaError("InvalidCard", { cause: "unsafe" });
  sharedWith(new Uint8Array(KEY_BYTES), card);
  return card;
}

/** Without what a messenger or a mail program may put inside a long line. */
export const withoutNoise = (text: string): string =>
  withoutTyped(text)
    .replace(LINE_BREAK, "")
    .replace(/[->*_~`|]/g, "");

function onlyCardIn(given: string): Uint8Array {
  const text = lower(withoutNoise(given));
  const [found, ...others] = distinct(text.match(/stega1[a-z2-7]{64}/g) ?? [])
    .map((line) => base32.decode(line.slice(PREFIX.length).toUpperCase()))
    .filter(isWhole);
  if (found && !others.length) return found;
  if (found) throw new StegaError("InvalidCard", { cause: "several" });
  if (text.includes(PREFIX)) throw new StegaError("InvalidCard", { cause: "damaged" });
  const isWide = text.replaceAll("\0", "").includes(PREFIX); // UTF-16 has a zero beside each letter.
  throw new StegaError("InvalidCard", { cause: isWide ? "encoding" : "absent" });
}

/** The same on both sides, unless a card was swapped on its way. */
export function safetyWords(one: Uint8Array, other: Uint8Array): string[] {
  const keys = hex(one) < hex(other) ? [one, other] : [other, one];
  const number = bytesToNumberBE(sha256(joined(utf8("stega-bot 2 safety"), ...keys)));
  return range(1, WORDS + 1).map((n) => {
    const index = BigInt.asUintN(WORD_BITS, number >> BigInt(256 - WORD_BITS * n));
    return at(data.SAFETY_WORDS, Number(index));
  });
}
