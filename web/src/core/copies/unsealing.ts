/** Tries a reader's keys on a story. Nothing gives its size, so each is tried. */

import data from "built/data.json";
import { equalBytes, hex, joined } from "../bytes";
import { CURRENT, formatOf } from "../formats";
import { CHECKED_BYTES, NOISE_BYTES, withCheck, withoutCheck } from "../formats/v3/envelope";
import type { KeyHolder, Keys } from "../keys";
import { SMALLEST } from "../packing";
import { at } from "../sequences";
import type { Context } from "../story/context";
import type { Format } from "../story/format";
import { label, parsePart, type Part } from "../story/parts";
import type { Reading, Transcript } from "../story/reader";
import type { Opened } from "./search";

/** A paste may try so many tags, which keeps a false opening under 2^-40. */
const { MAX_TRIALS } = data.limits;
export const { LARGEST_MESSAGE } = data.limits;
const ID_BYTES = 8;

/** One holder's try at one reading. */
interface Trial<Label> {
  holder: KeyHolder<Label>;
  context: Context;
  form: Format;
  /** The bytes of salt. */
  cut: number;
  opening: Uint8Array;
}

/** A way in which a message may start: its salt and, in format 3, on to its check byte. */
interface Head<Label> {
  bytes: Uint8Array;
  fitting: Keys<Label>;
}

/** All that a holder's keys rest on. */
const saltName = ({ form, cut, opening }: Trial<unknown>, head: Uint8Array): string =>
  hex(head.subarray(0, cut)) + (form === CURRENT ? "" : hex(opening));

/** The holders' keys for one paste. Finding one may cost an Argon2id, so it is done once. */
export class KeyCache<Label> {
  private readonly known = new Map<string, Keys<Label>>();
  private trials = 0;

  constructor(readonly holders: readonly KeyHolder<Label>[]) {}

  get isSpent(): boolean {
    return this.trials > MAX_TRIALS;
  }

  async fitting(trial: Trial<Label>, head: Uint8Array): Promise<Keys<Label>> {
    const { holder, form, cut, opening } = trial;
    const name = [this.holders.indexOf(holder), form.version, saltName(trial, head)].join();
    const keys =
      this.known.get(name) ?? (await holder.keys(form.version, head.subarray(0, cut), opening));
    this.known.set(name, keys);
    if (form !== CURRENT) return keys;
    const [checked, longer] = [head.subarray(cut), [name, hex(head)].join()];
    const fitting =
      this.known.get(longer) ??
      keys.filter(([, key]) => equalBytes(withCheck(key, checked.subarray(0, -1)), checked));
    this.known.set(longer, fitting);
    return fitting;
  }

  unseal(
    { context, form, cut, opening }: Trial<Label>,
    key: Uint8Array,
    sealed: Uint8Array[],
  ): Part | undefined {
    this.trials += 2 * sealed.length;
    if (this.isSpent) return undefined;
    for (const isWhole of [true, false]) {
      const plain = form.envelope.unseal(key, sealed, label(context, isWhole, opening));
      if (plain) return parsePart(plain.subarray(cut ? 0 : NOISE_BYTES), isWhole);
    }
    return undefined;
  }
}

/** The same for one passage, which may try only the `most` salts. */
export class KeyTrials<Label> {
  readonly salts = new Set<string>();

  constructor(
    private readonly cache: KeyCache<Label>,
    public most: number,
  ) {}

  /** It may be asked again as a reading goes on, and notes whether that is worth while. */
  async judge({ context }: Transcript, reading: Reading): Promise<Opened<Label> | undefined> {
    const { draft, lead, extractor } = reading;
    const form = formatOf(context.version);
    const opening = draft.vocabulary
      .data(draft.tokens.slice(0, lead))
      .subarray(context.space.length);
    let [fits, isEarly] = [false, false];
    for (const holder of this.cache.holders) {
      const cut = holder.saltSizes[form.version];
      if (cut === undefined) continue;
      const trial = { holder, context, form, cut, opening };
      const heads = await this.heads(trial, reading);
      isEarly ||= !heads.length;
      for (const head of heads.filter(({ fitting }) => fitting.length)) {
        fits = true;
        const opened = this.unseal(trial, reading, head);
        if (opened) return opened;
      }
    }
    if (form === CURRENT) {
      reading.fits = fits || (isEarly ? undefined : false);
      reading.tried = isEarly ? 0 : Math.floor(extractor.bits / 8) - 1;
    }
    return undefined;
  }

  /** There are one or two, or none if the reading hasn't gone far enough. */
  private async heads(trial: Trial<Label>, { extractor }: Reading): Promise<Head<Label>[]> {
    const { form, cut } = trial;
    const size = form === CURRENT ? cut + CHECKED_BYTES + 1 : cut;
    const settled = form === CURRENT ? size + 1 : cut + form.envelope.tagBytes + SMALLEST + 1;
    const heads: Head<Label>[] = [];
    for (const message of extractor.messages(settled)) {
      const bytes = message.subarray(0, size);
      if (heads.some((head) => equalBytes(head.bytes, bytes))) continue;
      const isAdmitted = !cut || this.admits(saltName(trial, bytes));
      heads.push({ bytes, fitting: isAdmitted ? await this.cache.fitting(trial, bytes) : [] });
    }
    return heads;
  }

  private admits(salt: string): boolean {
    if (this.salts.size < this.most) this.salts.add(salt);
    return this.salts.has(salt);
  }

  private unseal(
    trial: Trial<Label>,
    reading: Reading,
    head: Head<Label>,
  ): Opened<Label> | undefined {
    const { form, cut } = trial;
    const smallest = cut + form.envelope.tagBytes + (cut ? 0 : NOISE_BYTES) + SMALLEST + 1;
    const first = Math.max(smallest, reading.tried + 1);
    for (let size = first; size <= reading.size && reading.extractor.holds(size); size++) {
      const sealed = reading.extractor
        .messages(size)
        .filter((message) => equalBytes(message.subarray(0, head.bytes.length), head.bytes))
        .map((message) => message.subarray(cut))
        .map((message) => (form === CURRENT ? withoutCheck(message) : message));
      for (const [name, key] of head.fitting) {
        const part = this.cache.unseal(trial, key, sealed);
        if (!part) continue;
        const storyId = joined(head.bytes.subarray(0, cut), at(sealed, 0)).subarray(0, ID_BYTES);
        return { part, form, size, key: name, storyId };
      }
    }
    return undefined;
  }
}
