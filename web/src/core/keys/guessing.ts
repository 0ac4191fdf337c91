/** How soon a passphrase would be guessed, and passphrases that wouldn't be. */

import { MatcherBaseClass, ZxcvbnFactory } from "@zxcvbn-ts/core";
import { GUESSING, KEYBOARDS, LEET, WORDS } from "built/lists.json";
import { foldPassphrase } from "./passphrase";
import { choice } from "../random";

const { ENOUGH_GUESSES, LOOKED_AT, CONSONANTS, VOWELS } = GUESSING;

class NoMatches extends MatcherBaseClass {
  match() {
    return [];
  }
}

let estimator: ZxcvbnFactory | undefined;

/** With the lists of Python's zxcvbn, and without the two matchers that it lacks. */
function newEstimator(): ZxcvbnFactory {
  const lists = Object.entries(WORDS).map(([name, words]) => [name, words.split(",")] as const);
  const off = { Matching: NoMatches, scoring: () => 1, feedback: () => null };
  return new ZxcvbnFactory(
    { dictionary: Object.fromEntries(lists), graphs: KEYBOARDS, l33tTable: LEET },
    { separator: off, wordSequence: off },
  );
}

/** zxcvbn's estimate. It knows common passwords, English words and names, dates and patterns. */
export function isEasilyGuessed(passphrase: string): boolean {
  const chars = Array.from(foldPassphrase(passphrase)).slice(0, LOOKED_AT);
  // zxcvbn would count an emoji's two halves as two characters.
  const text = chars.map((char) => char.slice(-1)).join("");
  estimator ??= newEstimator();
  return estimator.check(text).guesses < ENOUGH_GUESSES;
}

/** Six words that can be said and typed, such as `bolik`, of 16.6 random bits each. */
export function generatePassphrase(): string {
  const word = () => [CONSONANTS, VOWELS, CONSONANTS, VOWELS, CONSONANTS].map(choice).join("");
  const words = Array.from({ length: 6 }, word).join(" ");
  return isEasilyGuessed(words) ? generatePassphrase() : words;
}
