/** The long lists of bot/web/lists.py. A bundle holds only those that it imports by name. */

declare module "built/lists.json" {
  import type { OptionsGraph } from "@zxcvbn-ts/core";

  export const LOOK_ALIKES: Record<string, string>;
  export const UNSEEN: string;
  /** Each is words with commas between them, the commonest first. */
  export const WORDS: Record<string, string>;
  export const KEYBOARDS: OptionsGraph;
  export const LEET: Record<string, string[]>;
  export const GUESSING: Record<"CONSONANTS" | "VOWELS", string> &
    Record<"ENOUGH_GUESSES" | "LOOKED_AT", number>;
}
