/** How soon a passphrase would be guessed, and passphrases that wouldn't be. */

import data from "built/data.json";
import { foldPassphrase } from "./keys";
import { choice } from "./random";
import { at } from "./sequences";

const { ENOUGH_BITS, RUNS, CONSONANTS, VOWELS } = data.guessing;
const FAMOUS = new RegExp(data.guessing.FAMOUS, "giu");
const LOOKED_AT = 200;

const isLetter = (char: string) => /\p{L}/u.test(char);
const classOf = (char: string) => (/\p{Lu}/u.test(char) ? 2 : +isLetter(char));

/** A rough estimate, with no dictionary: it can't know a line of a song or a pet's name. */
export function isEasilyGuessed(passphrase: string): boolean {
  const whole = Array.from(foldPassphrase(passphrase)).slice(0, LOOKED_AT).join("");
  const chars = Array.from(`  ${whole.replace(FAMOUS, " ")}`);
  const small = chars.map((char) => char.toLowerCase());
  let bits = 3 * Math.min(whole.match(FAMOUS)?.length ?? 0, 6);
  for (let i = 2; i < chars.length; i++) {
    const [before, char, last] = [at(chars, i - 1), at(chars, i), small.slice(i - 2, i + 1)];
    const repeats = small.slice(0, i).join("").includes(last.join(""));
    const runs = RUNS.includes(last.join("")) || RUNS.includes(last.reverse().join(""));
    if (char === " " || repeats || runs) continue;
    // A letter of a word has about 2.3 bits, and an ideograph is a word.
    if (isLetter(char)) bits += char >= "\u3400" ? 7 : 2.3;
    else bits += /\p{Nd}/u.test(char) ? 3 : 2;
    if (before !== " " && classOf(before) !== classOf(char)) bits += 2;
  }
  return bits < ENOUGH_BITS;
}

/** Six words that can be said and typed, such as `bolik`, of 16.6 random bits each. */
export function generatePassphrase(): string {
  const word = () => [CONSONANTS, VOWELS, CONSONANTS, VOWELS, CONSONANTS].map(choice).join("");
  const words = Array.from({ length: 6 }, word).join(" ");
  return isEasilyGuessed(words) ? generatePassphrase() : words;
}
