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
  readonly noiseBytes = 8;
  private readonly pair: Uint8Array;

  constructor(identity: Identity, card: Card) {
    [this.pair] = pairKeys(identity, keyOf(identity), card);
  }

  storyKey(noise: Uint8Array, opening: Uint8Array): Promise<[Uint8Array, Uint8Array]> {
    const key = storyKey(this.pair, noise, opening);
    return Promise.resolve([joined(noise.subarray(0, -1), key.subarray(-1)), key]);
  }
}

/** A salt's last byte is its key's, so one HMAC rules out nearly every wrong key. */
export class ContactHolder implements KeyHolder<Correspondent> {
  readonly saltSizes = { 2: 8 };
  private readonly pairs: Keys<Correspondent>;

  constructor({ identity, contacts }: AddressBook) {
    const own = keyOf(identity);
    this.pairs = contacts.flatMap(({ name, card }): Keys<Correspondent> => {
      const [toThem, fromThem] = pairKeys(identity, own, card);
      return [
        [{ contact: name, own: true }, toThem],
        [{ contact: name, own: false }, fromThem],
      ];
    });
  }

  keys(_: number, salt: Uint8Array, opening: Uint8Array): Promise<Keys<Correspondent>> {
    const keys: Keys<Correspondent> = this.pairs.map(([who, pair]) => [
      who,
      storyKey(pair, salt, opening),
    ]);
    return Promise.resolve(keys.filter(([, key]) => key.at(-1) === salt.at(-1)));
  }
}

/** For stories to the card's owner, and for stories from them. */
function pairKeys(identity: Identity, own: Uint8Array, card: Card): [Uint8Array, Uint8Array] {
  const shared = sharedWith(identity, card);
  const derived = (writer: Uint8Array, reader: Uint8Array) =>
    hkdf(sha256, shared, undefined, joined(utf8("stega-bot 2 contact"), writer, reader), 32);
  return [derived(own, card.key), derived(card.key, own)];
}

const storyKey = (pair: Uint8Array, salt: Uint8Array, opening: Uint8Array): Uint8Array =>
  hmac(sha512, pair, joined(salt.subarray(0, -1), opening));
