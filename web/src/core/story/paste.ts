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

const FIRST_LETTER = `[A-Z${pattern(LETTERS)}]`;
const RUN_ON = new RegExp(`(?<=[.!?])(?=${FIRST_LETTER})`, "gu");
const QUOTES = new RegExp(`([.!?]?)("+)(${FIRST_LETTER}?)`, "gu");

export function clean(text: string): string {
  const untagged = text
    .replaceAll("\r\n", "\n")
    .replace(/<\/?[A-Za-z][^<>]{0,80}>/gu, "\n\n")
    .replace(/(?<=[A-Za-z])`(?!`)/g, "'");
  return untyped(untagged)
    .replace(/[*_~|`]/g, "")
    .replace(/[#>]/g, " ")
    .replace(LINE_BREAK, BREAK)
    .replace(/\p{Cs}/gu, "\ufffd")
    .replace(/[ \n]{2,}/g, (run) => (run.includes(BREAK) ? GAP : " "))
    .replace(/^[ \n\r]|[ \n\r]$/g, "");
}

export function straighten(cleaned: string): string {
  let quoted = false;
  // Puts back the space where a paragraph break was lost, beside quotation marks too.
  function spaced(whole: string, stop: string, marks: string, letter: string): string {
    const closing = +quoted;
    quoted = quoted !== (marks.length % 2 === 1);
    if (!stop || !letter) return whole;
    return `${stop}${marks.slice(0, closing)} ${marks.slice(closing)}${letter}`;
  }
  return cleaned
    .replace(/(?<=[^ \n\r])-[\n\r]/g, "-")
    .replace(/[\n\r]/g, " ")
    .replace(RUN_ON, " ")
    .replace(QUOTES, spaced);
}

/** The text as one line, as it was coded. */
export const fold = (text: string): string => straighten(clean(text));
