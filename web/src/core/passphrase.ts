/** A passphrase as a source of keys. */

import { hex, joined } from "./bytes";
import { foldPassphrase, stretch } from "./keys";
import type { KeyMaker } from "./rowless";

/** The number of a passphrase's key. Those of contacts count from 0. */
export const PASSPHRASE_KEY = -1;

export function passphraseKeys(passphrase: string): KeyMaker {
  const folded = foldPassphrase(passphrase);
  const known = new Map<string, Uint8Array>();

  async function keyFor(salt: Uint8Array, opening: Uint8Array): Promise<Uint8Array> {
    const whole = joined(salt, opening);
    const key = known.get(hex(whole)) ?? (await stretch(folded, whole));
    known.set(hex(whole), key);
    return key;
  }

  return {
    fresh: async (salt, opening) => ({ salt, key: await keyFor(salt, opening) }),
    keys: async (salt, opening) => [[PASSPHRASE_KEY, await keyFor(salt, opening)]],
  };
}
