/** Guesses that need only the tokenizer: where lines were broken, and how an opening was spelled. */

import type { Model } from "../model";
import { at, distinct, sortedBy, sum } from "../sequences";
import { BREAK } from "../story/folding";
import { isSmall } from "./starts";

const LONGEST_WORD = 24;
const MOST_WORDS = 6;
/** The characters of a line whose letters stand for its alphabet. */
const SAMPLE = 600;
/** Bits in favour of a guess that changes only a space or a capital. */
const SMALL_SLIP = 8;
const SMALL_LETTERS = "abcdefghijklmnopqrstuvwxyz";

/** Roughly the text's bits with no context: BPE numbers its tokens from the commonest. */
const rarity = (model: Model, text: string): number =>
  sum(model.encode(text).map((token) => 3 + Math.log2(Math.max(token, 256))));

/**
 * The lines that a cleaned text may have been, likeliest first. Its line breaks may all be spaces,
 * all cut words, all be hyphenation, or be some of each.
 */
export function unbroken(
  model: Model,
  straighten: (cleaned: string) => string,
  cleaned: string,
): string[] {
  if (!/[\n\r]/.test(cleaned)) return [straighten(cleaned)];
  const wholes = [cleaned, cleaned.replaceAll(BREAK, ""), cleaned.replaceAll(`-${BREAK}`, "")];
  const lines = sortedBy(distinct(wholes.map(straighten)), (line) => rarity(model, line));
  lines.splice(1, 0, straighten(eachBreak(model, cleaned)));
  return distinct(lines);
}

function eachBreak(model: Model, cleaned: string): string {
  return cleaned.split(/[\n\r]/).reduce((text, line) => {
    const left = at(text.slice(-LONGEST_WORD).split(" "), -1);
    const right = at(line.slice(0, LONGEST_WORD).split(" "), 0);
    const joints = sortedBy([`${left} `, left, left.replace(/-$/, "")], (joint) =>
      rarity(model, ` ${joint}${right}`),
    );
    return text.slice(0, text.length - left.length) + at(joints, 0) + line;
  });
}

/** The line with one slip undone in its first `opening` characters, and the bits that saves. */
export function* respellings(
  model: Model,
  line: string,
  opening: number,
): Generator<[gain: number, line: string]> {
  const words = [...line.slice(0, opening + LONGEST_WORD).matchAll(/ ?[^ ]+/g)]
    .filter(({ index }) => index < opening)
    .map(({ 0: word, index }) => {
      return { word, index, pieces: model.encode(word.replace(/[,.!?]+$/, "")).length };
    });
  const odd = sortedBy(words, ({ pieces }) => -pieces).slice(0, MOST_WORDS);
  const letters = (text: string) => text.replaceAll(" ", "").toLowerCase();
  for (const found of words) {
    const { word, index, pieces } = found;
    const after = /^ [^ ]{1,24}/.exec(line.slice(index + word.length))?.[0] ?? "";
    const guesses = [word + after.slice(1), (index ? otherCase(word) : word) + after];
    if (odd.includes(found) && pieces > 1 && word.length <= LONGEST_WORD) {
      guesses.push(...Array.from(slips(word), (guess) => guess + after));
      guesses.push(`${word.slice(0, -1)} ${word.slice(-1)}${after.slice(1)}`);
    }
    if (after.length > 2) guesses.push(`${word}${after.charAt(1)} ${after.slice(2)}`);
    const given = word + after;
    const before = rarity(model, given);
    for (const guess of distinct(guesses).sort()) {
      const gain = before - rarity(model, guess);
      if (gain <= 0) continue;
      const bonus = letters(guess) === letters(given) ? SMALL_SLIP : 0;
      yield [gain + bonus, line.slice(0, index) + guess + line.slice(index + given.length)];
    }
  }
}

/** The line after each first character that a selection may have missed, likeliest first. */
export function firstLetters(model: Model, line: string): string[] {
  const word = at(line.slice(0, LONGEST_WORD).split(" "), 0);
  if (!/^[a-z\P{ASCII}]/u.test(word)) return [];
  const letters = (SMALL_LETTERS + line.slice(0, SAMPLE)).toUpperCase().match(/\p{L}/gu) ?? [];
  const heads = distinct([...letters, "A ", "I "]).sort();
  const words = [otherCase(word), ...heads.map((head) => head + word)];
  return sortedBy(words, (guess) => rarity(model, guess) + rarity(model, ` ${guess}`))
    .filter((guess) => guess !== word)
    .map((guess) => guess + line.slice(word.length));
}

const otherCase = (word: string): string =>
  word.replace(/[^ ]/, (char) => (isSmall(char) ? char.toUpperCase() : char.toLowerCase()));

function* slips(word: string): Generator<string> {
  for (let cut = +word.startsWith(" "); cut <= word.length; cut++) {
    const [head, tail] = [word.slice(0, cut), word.slice(cut)];
    yield* [head + tail.slice(1), head + otherCase(tail)];
    yield head + tail.charAt(1) + tail.charAt(0) + tail.slice(2);
    for (const letter of cut ? ` ${SMALL_LETTERS}` : SMALL_LETTERS.toUpperCase()) {
      yield* [head + letter + tail, head + letter + tail.slice(1)];
    }
  }
}
