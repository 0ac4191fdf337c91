/** The places in a paste that are worth a model's time: a story is longer than most chat. */

import { textOf, utf8 } from "../bytes";
import { composed } from "../story/folding";
import { at, sortedBy } from "../sequences";
import type { Alphabet } from "../story/alphabet";
import { CLOCK, type Start, starts } from "./starts";

export const STOP = /\.(?![0-9])|[!?。！？\u0589\u061f\u06d4\u0964\u1362]/;
/** How far into a passage its story may start. */
export const REACH = 300;
/** Not counting spaces. No profile fits the smallest message into fewer. */
export const SHORTEST_BYTES = 100;
const SAMPLED_BYTES = 160;
const HEADER_CHARS = 60;
/** A story seldom goes on for more characters than these after its payload. */
const TAIL = 200;
/** A wrapped line has this many characters, and this share of the longest line's. */
const [NARROWEST, RAGGED] = [16, 0.6];
const HEADER = new RegExp(`^(.{0,40}${CLOCK.source}|\\S{1,24}( \\S+)?(: |：))`, "u");
const TIME_ALONE = new RegExp(`${CLOCK.source}.{0,6}$`, "u");
const ENDED = new RegExp(`(${STOP.source})[")」』）]* ?$`);

export interface Passage {
  offset: number;
  /** Where one story may start, in order from `offset`. */
  starts: Start[];
  /** Whether it is short, and before another: more likely chatter than a first paragraph. */
  preamble: boolean;
  /** Whether it has the text's first word. */
  leading: boolean;
}

function passageOf(found: Start[], preamble = false): Passage[] {
  return found[0] ? [{ offset: found[0].offset, starts: found, preamble, leading: false }] : [];
}

const linesOf = (text: string): string[] => text.match(/[^\n\r]+/g) ?? [];
const lineAt = (text: string, offset: number): string =>
  /^[^\n\r]*/.exec(text.slice(offset))?.[0] ?? "";

/** One for each long or wrapped line, and one for whatever comes before the first of those. */
export function passages(cleaned: string): Passage[] {
  const lines = [...cleaned.matchAll(/[^\n\r]+/g)];
  const found = lines.flatMap(({ 0: line, index: begin }, index) => {
    const end = begin + Math.min(line.length, REACH);
    if (isEnough(line)) return passageOf([...starts(cleaned, begin, end)]);
    if (isWrapped(cleaned.slice(begin, begin + REACH))) {
      // From the last line's end, which tells a new message from a wrapped sentence.
      const first = [...starts(cleaned, Math.max(begin - 8, 0), end)].filter(
        ({ offset }) => offset >= begin,
      );
      return first.some(({ doubt }) => !doubt) && !TIME_ALONE.test(line) ? passageOf(first) : [];
    }
    const paragraph = isParagraph(line, lines[index + 1]?.[0] ?? "");
    return paragraph ? passageOf([...starts(cleaned, begin, end)], true) : [];
  });
  const [first] = starts(cleaned, 0, cleaned.length);
  return [...head(cleaned, found[0]?.offset ?? cleaned.length), ...found].map((passage) => ({
    ...passage,
    leading: passage.offset === first?.offset,
  }));
}

/** A text that is one story is read however its lines are laid out. */
function head(cleaned: string, end: number): Passage[] {
  const found = [...starts(cleaned, 0, Math.min(end, 3 * REACH))];
  const roomy = found.filter(({ offset }) =>
    isEnough(cleaned.slice(offset, Math.min(end, offset + REACH))),
  );
  if (roomy.length) return passageOf(roomy);
  const ended = ENDED.test(cleaned.slice(Math.max(end - 8, 0), end).trimEnd());
  return ended || !isEnough(lineAt(cleaned, end)) ? passageOf(found, true) : [];
}

export interface WeighedStart extends Start {
  /** It is read whatever it costs, so an exact copy always opens. */
  assured: boolean;
}

/** The lowest is read first. */
export const rankOf = ({ offset, doubt }: Start): number => offset + REACH * doubt;

export function weighStarts(cleaned: string, passage: Passage): WeighedStart[] {
  const doubted = passage.starts.map((start) => withHeader(cleaned, passage, start));
  const likeliest = at(sortedBy(doubted, rankOf), 0);
  const afterHeader = passage.starts.findLast(
    ({ offset, doubt }) => !doubt && offset < passage.offset + HEADER_CHARS,
  );
  const assured = [likeliest.offset, afterHeader?.offset, passage.leading && passage.offset];
  return doubted.map((start) => ({ ...start, assured: assured.includes(start.offset) }));
}

/** A header reads as the start of the story's first sentence, which has a clear start in it. */
function withHeader(cleaned: string, passage: Passage, { offset, doubt }: Start): Start {
  const stop = cleaned.slice(offset, offset + REACH).search(STOP);
  const end = offset + (stop < 0 ? SHORTEST_BYTES : stop);
  const header = passage.starts.some(
    (other) => !other.doubt && offset < other.offset && other.offset < end,
  );
  return { offset, doubt: doubt + (header ? 0.8 : 0) };
}

/** Where the next story may start, if it is on the line in which one ended at about `end`. */
export function runOn(cleaned: string, begin: number, end: number): Passage[] {
  const rest = lineAt(cleaned, end).slice(0, 2 * REACH);
  if (utf8(rest).length <= TAIL) return [];
  const later = [...starts(cleaned, begin, end + rest.length)].slice(1);
  return later.flatMap((start) => (start.doubt < 2 ? passageOf([start]) : []));
}

/** Whether no more than a story's last words lie between `end` and the next message. */
export function endsSoon(cleaned: string, end: number): boolean {
  const rest = cleaned.slice(end, end + TAIL);
  return rest.length < TAIL || hasHeader(linesOf(rest));
}

/** Whether there is enough of it, with at most a typo outside the alphabet. */
export function mayBeStory(alphabet: Alphabet, cleaned: string): boolean {
  const data = utf8(composed(cleaned).replace(/[ \n\r]/g, "")).subarray(0, SHORTEST_BYTES);
  const chars = Array.from(textOf(data).replace(/\ufffd$/, ""));
  return (
    data.length >= SHORTEST_BYTES && chars.filter((char) => !alphabet.isListed(char)).length <= 1
  );
}

const hasHeader = (lines: string[]): boolean => lines.slice(1).some((line) => HEADER.test(line));

const isEnough = (text: string): boolean => utf8(text).length >= SHORTEST_BYTES;

const isParagraph = (line: string, following: string): boolean =>
  ENDED.test(line.slice(-8)) && isEnough(following) && !HEADER.test(following);

/** Whether most of its first lines end inside a sentence, at about the same width. */
function isWrapped(text: string): boolean {
  const lines = linesOf(text.slice(0, SAMPLED_BYTES));
  const cut = lines.slice(0, -1).filter((line) => !ENDED.test(line));
  const least = Math.max(NARROWEST, ...lines.slice(1).map((line) => RAGGED * line.length));
  return (
    2 * cut.length >= Math.max(lines.length - 1, 1) &&
    cut.every((line) => line.length >= least) &&
    !hasHeader(lines) &&
    STOP.test(text)
  );
}
