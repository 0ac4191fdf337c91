/** Paragraphs. They are added after the coding, and carry no data. */

import { at, distinct, range, sortedBy } from "../sequences";
import { endsSentence } from "./alphabet";

const PARAGRAPH_WORDS = 55;

/** The index of each word that opens a sentence outside quotation marks, but the first. */
function sentenceStarts(words: readonly string[]): number[] {
  let quoted = false;
  return range(1, words.length).filter((index) => {
    const word = at(words, index - 1);
    quoted = quoted !== (word.split('"').length % 2 === 0);
    const position = /[.!?]"*$/.test(word) ? "stop" : "word";
    return endsSentence({ position, quoted }, word) && /^"*\p{Lu}/u.test(at(words, index));
  });
}

const cut = (words: readonly string[], breaks: readonly number[]): string[] =>
  [0, ...breaks].map((start, i) => words.slice(start, breaks[i]).join(" "));

export function sentences(line: string): string[] {
  const words = line.split(" ");
  return cut(words, sentenceStarts(words));
}

/** As even as the sentences allow. The first `unbroken` words stay together. */
export function paragraphs(line: string, unbroken: number): string {
  const words = line.split(" ");
  const starts = sentenceStarts(words).filter((start) => start >= unbroken);
  const count = starts.length ? Math.max(1, Math.round(words.length / PARAGRAPH_WORDS)) : 1;
  const breaks = range(1, count).map((n) => {
    const ideal = Math.floor((words.length * n) / count);
    const nearest = sortedBy(starts, (start) => Math.abs(start - ideal));
    return at(nearest, 0);
  });
  return cut(words, distinct(breaks)).join("\n\n");
}
