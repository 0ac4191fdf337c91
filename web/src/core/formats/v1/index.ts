/** Format 1, which is only read: English stories in AES-SIV. See docs/format-1.md. */

import { aessiv } from "@noble/ciphers/aes.js";
import type { Model } from "../../model";
import { Context } from "../../story/context";
import type { Envelope } from "../../story/envelope";
import type { Format } from "../../story/format";
import type { Profile } from "../../story/profiles";
import { unpack } from "../v2/packing";
import { RankedDraft } from "../v2/tables";
import { ENGLISH } from "./alphabet";
import { clean, straighten } from "./folding";

const SIV: Envelope = {
  tagBytes: 16,
  unseal(key, candidates, context) {
    for (const candidate of candidates) {
      try {
        return aessiv(key, context).decrypt(candidate);
      } catch {
        continue; // Its tag is wrong.
      }
    }
    return undefined;
  },
};

export class PremiseContext extends Context {
  readonly version = 1;

  constructor(model: Model) {
    super(model, ENGLISH, [
      ...model.template.before,
      ...model.encode("Write a gentle story in simple words."),
      ...model.encode(" Stay with the people and the place of its first sentence."),
      ...model.template.after,
    ]);
  }

  draft(profile: Profile, opening: readonly number[]): RankedDraft | undefined {
    const draft = new RankedDraft(this.vocabulary, profile);
    return draft.extend(opening) ? draft : undefined;
  }
}

export const FORMAT: Format = {
  version: 1,
  envelope: SIV,
  unpack: (model, packed) => unpack([0, 255, 256], model, packed),
  clean,
  straighten,
};
