/** Where a story may start in a paste: after a name and time, a line of chatter, or markup. */

import { LETTERS, pattern, UNSPACED_LETTERS } from "../story/characters";

export interface Start {
  offset: number;
  /** 0 where a text, line or header ends, 1 where a sentence does, and 2 at any other word. */
  doubt: number;
}

/** The middle of a time of day, in any script's digits. */
export const CLOCK = /\p{Nd}[:.：]\p{Nd}{2}(?!\p{Nd})/u;

const STAMP = /\p{Nd}+(?:[.:：/-]\p{Nd}+)+(?: ?[AaPp]\.?[Mm]\b\.?)?/u;
const LETTER = `[\\p{L}\\p{N}${pattern(`${LETTERS} ${UNSPACED_LETTERS}`)}]`;
const WORD = new RegExp(`(?<stamp>${STAMP.source})|${LETTER}+`, "gu");
const STOPS = '.!?"。！？\u0589\u061f\u06d4\u0964\u1362';
const AFTER_STOP = new RegExp(`[${STOPS}]`);
const SET_OFF = new RegExp(`[^${STOPS} ,;'\\-:/()$%&—–，、；\u060c\u061b¿¡£€《》「」『』（）]|: `);
const WRAPPED = /^([\n\r]|[\n\r]*[,-][\n\r]*)$/;

export const isSmall = (text: string): boolean => /^\p{Ll}/u.test(text);

/** Each at a letter or a digit, in order. */
export function* starts(cleaned: string, begin: number, end: number): Generator<Start> {
  let [last, timed] = [begin, false];
  for (const found of cleaned.slice(begin, end).matchAll(WORD)) {
    const [offset, stamp] = [begin + found.index, found.groups?.stamp];
    const [between, before] = [cleaned.slice(last, offset), cleaned.charAt(last - 1)];
    const [opens, afterTime] = [last === begin, timed];
    const [wrapped, small] = [WRAPPED.test(between), isSmall(found[0])];
    [last, timed] = [offset + found[0].length, CLOCK.test(stamp ?? "")];
    if (stamp && !opens && !/[\n\r]/.test(between)) continue; // A header's date or time.
    if (opens || (SET_OFF.test(between) && !(wrapped && small)) || (afterTime && !small)) {
      yield { offset, doubt: 0 };
    } else if (afterTime) {
      yield { offset, doubt: 1 };
    } else if (between && (wrapped || !small)) {
      yield { offset, doubt: AFTER_STOP.test(between) || /\p{Nd}/u.test(before) ? 1 : 2 };
    }
  }
}

/** A user's own first words may open a quotation or a bracket. */
export const withItsMark = (cleaned: string, offset: number): number[] =>
  /["(]/.test(cleaned.charAt(offset - 1)) ? [offset, offset - 1] : [offset];
