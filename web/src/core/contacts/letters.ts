/** Contacts as a source of keys. No public key rides in a story, so there is no forward secrecy. */

import { hkdf } from "@noble/hashes/hkdf.js";
import { hmac } from "@noble/hashes/hmac.js";
import { sha256, sha512 } from "@noble/hashes/sha2.js";
import { hex, joined, utf8 } from "../bytes";
import type { KeyMaker, Keys } from "../rowless";
import { at } from "../sequences";
import { type Card, type Identity, keyOf, sharedWith } from "./cards";

const storyKey = (pair: Uint8Array, salt: Uint8Array, opening: Uint8Array): Uint8Array =>
  hmac(sha512, pair, joined(salt.subarray(0, -1), opening));

/**
 * Key 2n is for stories to contact n, and the next is for stories from them. A writer uses key 0.
 *
 * A salt's last byte is its key's, so a reader passes over nearly every wrong key after one HMAC.
 */
export function contactKeys(identity: Identity, cards: readonly Card[]): KeyMaker {
  const own = keyOf(identity);
  const pairs = cards.flatMap((card) => {
    const shared = sharedWith(identity, card);
    return [joined(own, card.key), joined(card.key, own)].map((writerThenReader) =>
      hkdf(sha256, shared, undefined, joined(utf8("stega-bot 2 contact"), writerThenReader), 32),
    );
  });
  const known = new Map<string, Keys>();

  return {
    fresh(noise, opening) {
      const key = storyKey(at(pairs, 0), noise, opening);
      return Promise.resolve({ salt: joined(noise.subarray(0, -1), key.subarray(-1)), key });
    },
    keys(salt, opening) {
      const name = hex(joined(salt, opening));
      const keys =
        known.get(name) ??
        [...pairs.map((pair) => storyKey(pair, salt, opening)).entries()].filter(
          ([, key]) => key.at(-1) === salt.at(-1),
        );
      known.set(name, keys);
      return Promise.resolve(keys);
    },
  };
}
