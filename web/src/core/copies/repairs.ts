/**
 * The candidates of a reading's tables that are one slip from its text, each with a cost in bits.
 *
 * A slip nearly always takes the text out of its table within the damaged word, so candidates there
 * are cheap, and earlier ones dear.
 */

import { MAX_STORY_TOKENS } from "../limits";
import { at, range, same, sum } from "../sequences";
import type { Table } from "../story/tables";
import { type Reading, tokensOf, Transcript } from "../story/reader";

/** The characters that are compared with a token. */
const WINDOW = 48;

/** What each kind of slip costs. */
const [SPACING, CASE, SWAP, LOST, WRONG] = [3, 4, 6, 7, 8];
/** A candidate that matches only puts the slip off to a later token. */
export const PUT_OFF = 6;
/** For each token of the word that a candidate leaves unexplained. */
const LEFT_OVER = 6;
/** For a candidate before the word where the text strayed, and more the further back it is. */
const ELSEWHERE = 5;

export interface Repair {
  cost: number;
  /** The part of the cost that is the slip's. Zero if the text is unchanged. */
  slip: number;
  /** The repaired text, read as far as this repair with no model. */
  apply: () => Transcript;
}

/** The ways in which one change makes `text` start with `piece`. */
function slips(piece: string, text: string): [cost: number, changed: string][] {
  if (text.startsWith(piece)) return [[0, text]];
  let cut = 0;
  while (piece[cut] === text[cut]) cut++;
  const [meant, seen, rest] = [piece.charAt(cut), text.charAt(cut), text.slice(cut + 1)];
  const ways: [number, string][] = [
    [seen.toLowerCase() === meant.toLowerCase() ? CASE : WRONG, meant + rest],
    [meant === " " ? SPACING : LOST, meant + seen + rest],
    [" -".includes(seen) ? SPACING : WRONG, rest],
    [SWAP, rest.charAt(0) + seen + rest.slice(1)],
  ];
  return ways
    .filter(([, changed]) => seen && changed.startsWith(piece.slice(cut)))
    .map(([cost, changed]) => [cost, text.slice(0, cut) + changed]);
}

const bitsOf = (table: Table, token: number): number =>
  Math.log2(sum(table.weights) / at(table.weights, table.tokens.indexOf(token)));

/** In UTF-16, of the characters that start in these bytes. */
const widthOf = (bytes: Uint8Array): number =>
  bytes.reduce((width, byte) => width + +(byte >> 6 !== 2) + +(byte >= 0xf0), 0);

export class Repairer {
  /** The index of the last token that has a table. */
  private readonly last: number;
  /** For each token: where it starts in the line, and the index of its word's first token. */
  private readonly offsets = [0];
  private readonly wordOf: number[] = [];

  constructor(
    private readonly transcript: Transcript,
    private readonly reading: Reading,
  ) {
    const { vocabulary } = transcript.context;
    this.last = reading.lead + reading.tables.length - 1;
    for (const [index, token] of transcript.tokens.slice(0, this.last + 1).entries()) {
      this.offsets.push(at(this.offsets, -1) + widthOf(vocabulary.data([token])));
      this.wordOf.push(vocabulary.startsWord(token) ? index : (this.wordOf.at(-1) ?? 0));
    }
  }

  /** At each of the reading's choices from `since` on. */
  *repairs(since: number): Generator<Repair> {
    const { context, line, tokens } = this.transcript;
    for (let index = this.reading.lead + since; index <= this.last; index++) {
      const offset = at(this.offsets, index);
      const text = line.slice(offset, offset + WINDOW);
      for (const token of this.tableAt(index).tokens) {
        const piece = context.vocabulary.piece(token);
        if (token === tokens[index] || piece.includes("\ufffd")) continue;
        const near =
          this.reading.strayed && offset + piece.length > at(this.offsets, at(this.wordOf, -1));
        for (const [slip, window] of slips(piece, text)) {
          if (!slip && !near) continue;
          const cost =
            bitsOf(this.tableAt(index), token) +
            (slip ? slip + this.leftOver(index, token, window, near) : putOff(piece)) +
            (near
              ? -this.bitsSince(index)
              : this.distance(index, window.slice(piece.length) !== text));
          if (cost < Infinity)
            yield { cost, slip, apply: () => this.applied(index, token, window) };
        }
      }
    }
  }

  private tableAt(index: number): Table {
    return at(this.reading.tables, index - this.reading.lead);
  }

  /** What the text's own tokens cost, from here to where it strayed. */
  private bitsSince(index: number): number {
    const { tokens } = this.transcript;
    return sum(range(index, this.last).map((i) => bitsOf(this.tableAt(i), at(tokens, i))));
  }

  private distance(index: number, replaces: boolean): number {
    const [table, token] = [this.tableAt(index), at(this.transcript.tokens, index)];
    const saved = replaces && table.tokens.includes(token) ? bitsOf(table, token) : 0;
    return ELSEWHERE + Math.log2(1 + (this.reading.strayed ? this.last - index : 7)) - saved;
  }

  /** Infinite if the repaired word wouldn't be spelled with this token. */
  private leftOver(index: number, token: number, window: string, near: boolean): number {
    const { context, tokens } = this.transcript;
    const { vocabulary, model } = context;
    const { length } = vocabulary.piece(token);
    const reach = Math.max(
      length,
      near ? at(this.offsets, this.last) - at(this.offsets, index) + 2 : 0,
    );
    const whole = window[length] === " " && reach <= length + 1;
    const end = whole ? length : `${window} `.indexOf(" ", Math.min(reach, window.length));
    const head = vocabulary.startsWord(token) ? [] : tokens.slice(at(this.wordOf, index), index);
    const spelled = model.encode(vocabulary.text(head) + window.slice(0, end));
    if (!same(spelled.splice(0, head.length + 1), [...head, token])) return Infinity;
    const left = spelled.filter((next) => /[\p{L}\p{N}]$/u.test(vocabulary.piece(next)));
    return LEFT_OVER * Math.min(left.length, 2);
  }

  private applied(index: number, token: number, window: string): Transcript {
    const { context, line: given, tokens: before } = this.transcript;
    const { lead, size, draft } = this.reading;
    const offset = at(this.offsets, index);
    const line = given.slice(0, offset) + window + given.slice(offset + WINDOW);
    const rest = tokensOf(
      context.model,
      line.slice(offset + context.vocabulary.piece(token).length),
    );
    const tokens = [...before.slice(0, index), token, ...rest].slice(0, MAX_STORY_TOKENS);
    const repaired = new Transcript(context, line, tokens, [
      { profile: draft.profile, lead, size },
    ]);
    for (let i = lead; i <= index; i++)
      at(repaired.readings, 0).take(this.tableAt(i), at(tokens, i));
    return repaired;
  }
}

const putOff = (piece: string): number => PUT_OFF - Math.min(piece.trim().length, PUT_OFF);
