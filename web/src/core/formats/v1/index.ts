/** Format 1, which is only read: English stories in AES-SIV. See docs/format-1.md. */

import { aessiv } from "@noble/ciphers/aes.js";
import data from "built/data.json";
import type { Envelope } from "../../story/envelope";
import type { Format } from "../../story/format";
import { ENGLISH } from "./alphabet";
import { clean, straighten } from "./folding";

const SIV: Envelope = {
  tagBytes: 16,
  seal: (key, plain, context) => aessiv(key, context).encrypt(plain),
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

export const FORMAT: Format = {
  version: 1,
  feed: (model, prompt) => [
    ...model.template.before,
    ...model.encode("Write a gentle story in simple words."),
    ...model.encode(` ${prompt}`),
    ...model.template.after,
  ],
  alphabet: ENGLISH,
  profiles: data.formats[1].profiles,
  clean,
  straighten,
  packing: data.formats[1].packing,
  envelope: SIV,
  continuation: () => "Stay with the people and the place of its first sentence.",
  openingSentences: 1,
};
