/**
 * A contact: two people who have exchanged cards share a key for each direction.
 *
 * No public key rides in a story, so there is no forward secrecy.
 */

import { hkdf } from "@noble/hashes/hkdf.js";
import { hmac } from "@noble/hashes/hmac.js";
import { sha256, sha512 } from "@noble/hashes/sha2.js";
import type { KeyHolder, Keys, Recipient } from ".";
import { joined, utf8 } from "../bytes";
import type { AddressBook } from "./address_book";
import { type Card, type Identity, keyOf, sharedWith } from "./address_book/cards";

/** The label of a contact's key. */
export interface Correspondent {
  contact: string;
  /** Whether the story is to them, and not from them. */
  own: boolean;
}

export class ContactRecipient implements Recipient {
  readonly saltBytes = 0;
  private readonly key: Uint8Array;

  constructor(identity: Identity, card: Card) {
    this.key = pairKey(3, sharedWith(identity, card), keyOf(identity), card.key);
  }

  storyKey(): Promise<Uint8Array> {
    return Promise.resolve(this.key);
  }
}

export class ContactHolder implements KeyHolder<Correspondent> {
  readonly saltSizes = { 3: 0, 2: 8 };
  private readonly pairs: Record<2 | 3, Keys<Correspondent>> = { 2: [], 3: [] };

  constructor({ identity, contacts }: AddressBook) {
    const own = keyOf(identity);
    for (const { name, card } of contacts) {
      const shared = sharedWith(identity, card);
      for (const version of [2, 3] as const) {
        this.pairs[version].push(
          [{ contact: name, own: true }, pairKey(version, shared, own, card.key)],
          [{ contact: name, own: false }, pairKey(version, shared, card.key, own)],
        );
      }
    }
  }

  keys(version: number, salt: Uint8Array, opening: Uint8Array): Promise<Keys<Correspondent>> {
    if (version === 3) return Promise.resolve(this.pairs[3]);
    // In format 2 each story has a key of its own, whose last byte ends the salt.
    const keys: Keys<Correspondent> = this.pairs[2].map(([who, pair]) => [
      who,
      hmac(sha512, pair, joined(salt.subarray(0, -1), opening)),
    ]);
    return Promise.resolve(keys.filter(([, key]) => key.at(-1) === salt.at(-1)));
  }
}

function pairKey(version: 2 | 3, shared: Uint8Array, writer: Uint8Array, reader: Uint8Array) {
  const info = joined(utf8(`stega-bot ${String(version)} contact`), writer, reader);
  return hkdf(sha256, shared, undefined, info, version === 3 ? 64 : 32);
}
