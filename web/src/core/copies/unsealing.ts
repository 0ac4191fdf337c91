/** Tries a reader's keys on a story. Nothing gives its size, so each is tried. */

import { equalBytes, hex, joined } from "../bytes";
import type { KeyHolder, Keys } from "../keys";
import { paddedSize } from "../packing";
import { at } from "../sequences";
import type { Format } from "../story/format";
import { label, parsePart, type Part } from "../story/parts";
import type { Reading, Transcript } from "../story/reader";
import type { Opened } from "./search";

const ID_BYTES = 8;

/** A holder's keys for one paste. Finding one may cost an Argon2id, so it is done once. */
export function cached<Label>(holder: KeyHolder<Label>): KeyHolder<Label> {
  const known = new Map<string, Keys<Label>>();
  return {
    saltSizes: holder.saltSizes,
    async keys(version, salt, opening) {
      const name = [version, hex(salt), hex(opening)].join();
      const keys = known.get(name) ?? (await holder.keys(version, salt, opening));
      known.set(name, keys);
      return keys;
    },
  };
}

/** The holders' keys for one passage, which may try only the `most` salts. */
export class KeyTrials<Label> {
  readonly salts = new Set<string>();

  constructor(
    private readonly holders: readonly KeyHolder<Label>[],
    public most: number,
  ) {}

  largestSalt(form: Format): number {
    return Math.max(...this.holders.map((holder) => holder.saltSizes[form.version] ?? 0));
  }

  async judge({ context }: Transcript, reading: Reading): Promise<Opened<Label> | undefined> {
    for (const holder of this.holders) {
      const opened = await this.unseal(holder, context.form, reading);
      if (opened) return opened;
    }
    return undefined;
  }

  private async unseal(
    holder: KeyHolder<Label>,
    form: Format,
    { draft, lead, extractor, size: largest }: Reading,
  ): Promise<Opened<Label> | undefined> {
    const cut = holder.saltSizes[form.version];
    if (cut === undefined) return undefined;
    const opening = draft.vocabulary.data(draft.tokens.slice(0, lead));
    const smallest = cut + form.envelope.tagBytes + paddedSize(1);
    for (let size = smallest; size <= largest && extractor.holds(size); size++) {
      for (let messages = extractor.messages(size); messages.length;) {
        const salt = at(messages, 0).subarray(0, cut);
        const alike = messages.filter((message) => equalBytes(message.subarray(0, cut), salt));
        messages = messages.slice(alike.length); // They are in order.
        if (!this.admits(joined(salt, opening))) continue;
        const sealed = alike.map((message) => message.subarray(cut));
        for (const [name, key] of await holder.keys(form.version, salt, opening)) {
          const part = partOf(form, key, sealed);
          if (part)
            return { part, form, size, key: name, storyId: at(alike, 0).subarray(0, ID_BYTES) };
        }
      }
    }
    return undefined;
  }

  private admits(salt: Uint8Array): boolean {
    if (this.salts.size < this.most) this.salts.add(hex(salt));
    return this.salts.has(hex(salt));
  }
}

function partOf(form: Format, key: Uint8Array, sealed: readonly Uint8Array[]): Part | undefined {
  for (const isWhole of [true, false]) {
    const plain = form.envelope.unseal(key, sealed, label(form.version, isWhole));
    if (plain) return parsePart(plain, isWhole);
  }
  return undefined;
}
