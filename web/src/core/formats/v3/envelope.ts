/**
 * SIV (Rogaway and Shrimpton, 2006) from HMAC-SHA256 and AES-256-CTR, with 8 bytes of IV.
 *
 * The IV is the tag, so a key may seal many messages: two that are the same show only that.
 */

import { ctr } from "@noble/ciphers/aes.js";
import { numberToBytesBE } from "@noble/curves/utils.js";
import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { equalBytes, joined } from "../../bytes";
import type { Envelope } from "../../story/envelope";

const IV_BYTES = 8;
/** A check byte follows this much of the IV. */
export const CHECKED_BYTES = 4;
/** They start the plain text of a story with no salt, so that a repeated secret looks new. */
export const NOISE_BYTES = 3;

const mac = (key: Uint8Array, purpose: number, ...data: Uint8Array[]): Uint8Array =>
  hmac(sha256, key.subarray(32, 64), joined(Uint8Array.of(purpose), ...data));

const ivOf = (key: Uint8Array, plain: Uint8Array, context: Uint8Array): Uint8Array =>
  mac(key, 0, numberToBytesBE(context.length, 8), context, plain).subarray(0, IV_BYTES);

const counted = (key: Uint8Array, iv: Uint8Array, data: Uint8Array): Uint8Array =>
  ctr(key.subarray(0, 32), joined(iv, new Uint8Array(8))).encrypt(data);

export function seal(key: Uint8Array, plain: Uint8Array, context: Uint8Array): Uint8Array {
  const iv = ivOf(key, plain, context);
  return joined(iv, counted(key, iv, plain));
}

/** The byte rules out 255 wrong keys in 256 after a dozen words. Without the key it is noise. */
export function withCheck(key: Uint8Array, sealed: Uint8Array): Uint8Array {
  const head = sealed.subarray(0, CHECKED_BYTES);
  return joined(head, mac(key, 1, head).subarray(0, 1), sealed.subarray(CHECKED_BYTES));
}

export const withoutCheck = (message: Uint8Array): Uint8Array =>
  joined(message.subarray(0, CHECKED_BYTES), message.subarray(CHECKED_BYTES + 1));

export const SHORT_SIV: Envelope = {
  tagBytes: IV_BYTES,
  unseal(key, candidates, context) {
    for (const message of candidates) {
      const iv = message.subarray(0, IV_BYTES);
      const plain = counted(key, iv, message.subarray(IV_BYTES));
      if (equalBytes(ivOf(key, plain, context), iv)) return plain;
    }
    return undefined;
  },
};
