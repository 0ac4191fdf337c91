/** All that decides a story's bits, as one value. `formats` has the values. */

import type { Model } from "../model";
import type { Packing } from "../packing";
import type { Alphabet } from "./alphabet";
import type { Envelope } from "./envelope";
import type { Profile } from "./profiles";

export interface Format {
  version: number;
  /** What the model sees before a story with this prompt. */
  feed(model: Model, prompt: string): number[];
  alphabet: Alphabet;
  /** Nothing names a story's profile, so a reader tries each. */
  profiles: readonly Profile[];
  /** These two undo what copying does. `folding` says how they differ. */
  clean: (text: string) => string;
  straighten: (cleaned: string) => string;
  packing: Packing;
  envelope: Envelope;
  /** From a story's first sentence: the prompt for its body. */
  continuation(firstSentence: string): string;
  /** The most that a story has before its body. */
  openingSentences: number;
  /** The table of a story's first token, if it may start with no opening. */
  firstToken?: Profile;
  /** Whether the prompt's phrases count as said already. */
  barsPrompt?: boolean;
}
