/**
 * AES_128_CTR_HMAC_SHA256_64 of RFC 9605, under a key of 64 bytes. The tag is short, which is sound
 * only because a key seals one message, and so a forgery can't be tested without a reader.
 */

import { ctr } from "@noble/ciphers/aes.js";
import { numberToBytesBE } from "@noble/curves/utils.js";
import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { equalBytes, joined } from "../../bytes";
import type { Envelope } from "../../story/envelope";

const TAG_BYTES = 8;

const nonceOf = (key: Uint8Array) => key.subarray(48, 60);

const counted = (key: Uint8Array, data: Uint8Array): Uint8Array =>
  ctr(key.subarray(0, 16), joined(nonceOf(key), new Uint8Array(4))).encrypt(data);

function tagOf(key: Uint8Array, encrypted: Uint8Array, context: Uint8Array): Uint8Array {
  const lengths = [context.length, encrypted.length, TAG_BYTES].map((n) => numberToBytesBE(n, 8));
  const signed = joined(...lengths, nonceOf(key), context, encrypted);
  return hmac(sha256, key.subarray(16, 48), signed).subarray(0, TAG_BYTES);
}

function unseal(
  key: Uint8Array,
  candidates: readonly Uint8Array[],
  context: Uint8Array,
): Uint8Array | undefined {
  let last: { encrypted: Uint8Array; tag: Uint8Array } | undefined;
  for (const candidate of candidates) {
    // A story's candidates differ in their last bits, so nearly always only in their tags.
    const encrypted = candidate.subarray(0, -TAG_BYTES);
    if (!last || !equalBytes(last.encrypted, encrypted)) {
      last = { encrypted, tag: tagOf(key, encrypted, context) };
    }
    if (equalBytes(last.tag, candidate.subarray(-TAG_BYTES))) return counted(key, encrypted);
  }
  return undefined;
}

export const CTR_HMAC: Envelope = { tagBytes: TAG_BYTES, unseal };
