/** Where a story may start in a paste: after a name and time, a line of chatter, or markup. */

export interface Start {
  offset: number;
  /** 0 where a text, line or header ends, 1 where a sentence does, and 2 at any other word. */
  doubt: number;
}

const WORD = /(?<stamp>[0-9]+(?:[.:/-][0-9]+)+)|[\p{L}\p{N}]+/gu;
const NOT_RUNNING_TEXT = /[^ .!?,;'"\-:/()$%&—–。！？，、]|^: |^：/;
const WRAPPED = /^([\n\r]|[\n\r]*[,-][\n\r]*)$/;

export const isSmall = (text: string): boolean => /^\p{Ll}/u.test(text);

/** Each at a letter or a digit, in order. */
export function* starts(cleaned: string, begin: number, end: number): Generator<Start> {
  let last = begin;
  for (const found of cleaned.slice(begin, end).matchAll(WORD)) {
    const offset = begin + found.index;
    const between = cleaned.slice(last, offset);
    const before = cleaned.slice(Math.max(last - 2, 0), last);
    const [wrapped, small] = [WRAPPED.test(between), isSmall(found[0])];
    last = offset + found[0].length;
    if (found.groups?.stamp && before && !/[\n\r]/.test(between)) continue; // A header's date or time.
    if (!before || (NOT_RUNNING_TEXT.test(between) && !(wrapped && small))) {
      yield { offset, doubt: 0 };
    } else if (between && (wrapped || !small)) {
      const afterStop = /[.!?"。！？]/.test(between) || /(\p{Nd}|[AP]M)$/u.test(before);
      yield { offset, doubt: afterStop ? 1 : 2 };
    }
  }
}

/** A user's own first words may open a quotation or a bracket. */
export const withItsMark = (cleaned: string, offset: number): number[] =>
  /["(]/.test(cleaned.charAt(offset - 1)) ? [offset, offset - 1] : [offset];
