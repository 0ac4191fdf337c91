/**
 * Undoes what copying does to a story. Each rule changes only what the alphabet can't spell.
 *
 * `clean` takes a whole text, and keeps the places of its line breaks. `straighten` takes that from
 * a story's first character on, since only from there can quotation marks be paired.
 */

import { LETTERS, LINE_BREAK, pattern, untyped } from "./characters";

/** In a cleaned text: one bare line break, which may have cut a word. */
export const BREAK = "\n";
/** In a cleaned text: a blank line, or a line break with spaces beside it. */
export const GAP = "\r";

const SENTENCE_LETTERS = `A-Z${pattern(LETTERS)}`;

const TERMINAL_CODE =
  // eslint-disable-next-line no-control-regex
  /\x1b(?:\[[0-9;:?]{0,64}[A-Za-z]|\(B|\][^\x07\x1b]{0,2048}(?:\x07|\x1b\\))/gu;
/** As JSON, Markdown and HTML write a character. */
const ESCAPE = /\\(?:u([0-9a-fA-F]{4})|([nrt])|(?=[!-/:-@]))|&(#[0-9]{2,4}|[a-z]{2,4});/g;
const NAMED = new Map(
  Object.entries({ n: "\n", r: "\r", t: " ", quot: '"', apos: "'", amp: "&", nbsp: " ", gt: ">" }),
);
const MARKS = "0300-036F 0653-0655 093C 09BE 09D7 0B3E 0B56-0B57 0BBE 0BD7 1161-11C2 3099-309A";
const DECOMPOSED = new RegExp(`[^\\n][${pattern(MARKS)}]{1,4}`, "gu");

function unescaped(whole: string, code?: string, letter?: string, entity?: string): string {
  if (code) return String.fromCharCode(parseInt(code, 16));
  if (entity?.startsWith("#")) return String.fromCharCode(Number(entity.slice(1)));
  const name = letter ?? entity;
  return name ? (NAMED.get(name) ?? whole) : "";
}

/** Undoes NFD. A story may have combining marks of its own, so a reader tries its text both ways. */
export const composed = (text: string): string =>
  text.replace(DECOMPOSED, (letter) => letter.normalize("NFC"));

export function clean(text: string): string {
  const untagged = text
    .replace(TERMINAL_CODE, "")
    .replace(/<\/?[A-Za-z][^<>]{0,80}>/gu, "\n\n")
    .replace(ESCAPE, unescaped)
    .replaceAll("\r\n", "\n")
    .replace(/(?<=[A-Za-z])`(?!`)/g, "'");
  return untyped(untagged)
    .replace(/[*_~|`]/g, "")
    .replace(/[#>│┃]/g, " ")
    .replace(LINE_BREAK, BREAK)
    .replace(/\p{Cs}/gu, "\ufffd")
    .replace(/[ \n]{2,}/g, (run) => (run.includes(BREAK) ? GAP : " "))
    .replace(/^[ \n\r]|[ \n\r]$/g, "");
}

/** Puts back the space where a paragraph break was lost, beside quotation marks too. */
export function partSentences(line: string, firstLetters: string): string {
  let quoted = false;
  function spaced(whole: string, stop: string, marks: string, letter: string): string {
    const closing = +quoted;
    quoted = quoted !== (marks.length % 2 === 1);
    if (!stop || !letter) return whole;
    return `${stop}${marks.slice(0, closing)} ${marks.slice(closing)}${letter}`;
  }
  return line
    .replace(new RegExp(`(?<=[.!?])(?=[${firstLetters}])`, "gu"), " ")
    .replace(new RegExp(`([.!?]?)("+)([${firstLetters}]?)`, "gu"), spaced);
}

export function straighten(cleaned: string): string {
  const line = cleaned.replace(/(?<=[^ \n\r])-[\n\r]/g, "-").replace(/[\n\r]/g, " ");
  return partSentences(line, SENTENCE_LETTERS);
}

/** The text as one line, as it was coded. */
export const fold = (text: string): string => straighten(clean(text));
