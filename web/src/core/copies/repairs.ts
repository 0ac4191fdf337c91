/**
 * The candidates of a reading's tables that are one slip from its text, each with a cost in bits.
 *
 * A slip nearly always takes the text out of its table within the damaged word, so candidates there
 * are cheap, and earlier ones dear.
 */

import { MAX_STORY_TOKENS } from "../limits";
import { at, bisect, distinct, range, same, sortedBy, sum } from "../sequences";
import { indexIn, OTHERS, type Table } from "../story/tables";
import { type Reading, tokensOf, Transcript } from "../story/reader";

/** After each line. No table has it, so a lost last character is repaired as any other is. */
export const END = " \0";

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
/** The bits of a token that its table lacks, and the most of an unremarkable one. */
const [BARRED, ORDINARY] = [32, 6];
const [ANY_SLIP, UNEXPLAINED] = [8, 12];
/** Past these bits a story has usually ended, and a slip costs up to so much more. */
const [USUAL_BITS, LATEST] = [200, 12];
const [SUSPECTS, LOOKED_BACK] = [4, 5];
const AFTER_WORD = /[ -@\u3000-\u9fff\uff00-\uffef]|$/;

export interface Repair {
  cost: number;
  /** The part of the cost that is the slip's. Zero if the text is unchanged. */
  slip: number;
  line: () => string;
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

function bitsOf(table: Table, token: number): number {
  const index = indexIn(table, token);
  return index === undefined ? BARRED : Math.log2(sum(table.weights) / at(table.weights, index));
}

/** A quick test, which every piece passes that is at most one slip from the text. */
function isClose(piece: string, text: string): boolean {
  let foreign = 0;
  for (let i = 0; i < piece.length && foreign < 2; i++) {
    if (text.lastIndexOf(piece.charAt(i), piece.length) < 0) foreign++;
  }
  return foreign < 2;
}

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

  /** At each of the reading's choices from `since` on, for tables that a slip soon leaves. */
  *repairs(since: number): Generator<Repair> {
    for (let index = this.reading.lead + since; index <= this.last; index++) {
      const [offset, text] = [at(this.offsets, index), this.textAt(index)];
      for (const { token, piece, slip, window } of this.nearMisses(index)) {
        const near =
          this.reading.strayed && offset + piece.length > at(this.offsets, at(this.wordOf, -1));
        if (!slip && !near) continue;
        const word = window.slice(0, this.wordEnd(index, piece, window, near));
        const cost =
          bitsOf(this.tableAt(index), token) +
          (slip ? slip + this.leftOver(index, token, word) : putOff(piece)) +
          (near
            ? -this.bitsSince(index)
            : this.distance(index, window.slice(piece.length) !== text));
        if (cost < Infinity) yield this.repair(cost, slip, index, token, window);
      }
    }
  }

  /** For tables that hold any text: at the most surprising words, by the bits that each saves. */
  *bySurprise(since: number): Generator<Repair> {
    const { lead, draft, strayed } = this.reading;
    const length = this.transcript.line.length - END.length;
    const bits = (strayed ? [...draft.surprisals, BARRED] : draft.surprisals).map((own, choice) =>
      at(this.offsets, lead + choice) < length ? own : ORDINARY,
    );
    // What follows a story surprises too, so a late slip is doubted.
    const late = (choice: number) =>
      Math.min(Math.max(sum(bits.slice(0, choice)) - USUAL_BITS, 0) / 4, LATEST);
    const suspects = sortedBy(
      range(since, bits.length),
      (choice) => late(choice) - at(bits, choice),
    );
    // A slip that spells another word shows only in the next.
    const choices = suspects.slice(0, SUSPECTS).flatMap((suspect) => {
      const wordBefore = at(this.wordOf, Math.max(at(this.wordOf, lead + suspect) - 1, 0));
      return range(Math.max(wordBefore - lead, suspect - LOOKED_BACK, since), suspect + 1);
    });
    for (const choice of sortedBy(distinct(choices), Number)) {
      const index = lead + choice;
      for (const { token, piece, slip, window } of this.nearMisses(index)) {
        const isOpen = /\p{L}$/u.test(piece);
        const end = piece.length + (isOpen ? window.slice(piece.length).search(AFTER_WORD) : 0);
        const rest = slip ? this.rest(index, token, window.slice(0, end)) : [];
        if (!rest || (!slip && piece.length < 3)) continue;
        const reach = at(this.offsets, index) + end + this.textAt(index).length - window.length;
        const beyond = bisect(this.last + 1, (i) => at(this.offsets, i) >= reach);
        let after = Math.max(beyond, index + 1);
        // These stay as surprising as they were.
        for (; after > index + 1 && rest.at(-1) === this.transcript.tokens[after - 1]; after--)
          rest.pop();
        const following = Math.max((bits[after - lead] ?? 0) - ORDINARY, 0);
        const saved = sum(bits.slice(choice, after - lead)) + following / 2;
        const cost =
          ANY_SLIP +
          late(choice) +
          bitsOf(this.tableAt(index), token) +
          UNEXPLAINED * rest.length +
          (slip ? slip - saved : PUT_OFF - saved / 4);
        yield this.repair(cost, slip, index, token, window);
      }
    }
  }

  /** Each candidate that is at most one slip from the text, and what the text then says. */
  private *nearMisses(index: number) {
    const { context, tokens } = this.transcript;
    const text = this.textAt(index);
    for (const token of this.tableAt(index).tokens) {
      if (token === OTHERS || token === tokens[index]) continue;
      const piece = context.vocabulary.piece(token);
      if (!isClose(piece, text) || piece.includes("\ufffd")) continue;
      for (const [slip, window] of slips(piece, text)) yield { token, piece, slip, window };
    }
  }

  private textAt(index: number): string {
    const offset = at(this.offsets, index);
    return this.transcript.line.slice(offset, offset + WINDOW);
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
    const saved = replaces && indexIn(table, token) !== undefined ? bitsOf(table, token) : 0;
    return ELSEWHERE + Math.log2(1 + (this.reading.strayed ? this.last - index : 7)) - saved;
  }

  /** In a repaired window. Near the stray token, the word takes that in. */
  private wordEnd(index: number, { length }: string, window: string, near: boolean): number {
    const reach = Math.max(
      length,
      near ? at(this.offsets, this.last) - at(this.offsets, index) + 2 : 0,
    );
    const whole = window[length] === " " && reach <= length + 1;
    return whole ? length : `${window} `.indexOf(" ", Math.min(reach, window.length));
  }

  /** The word's tokens after this one, unless the word would be split otherwise. */
  private rest(index: number, token: number, restOfWord: string): number[] | undefined {
    const { context, tokens } = this.transcript;
    const { vocabulary, model } = context;
    const head = vocabulary.startsWord(token) ? [] : tokens.slice(at(this.wordOf, index), index);
    const spelled = model.encode(vocabulary.text(head) + restOfWord);
    return same(spelled.splice(0, head.length + 1), [...head, token]) ? spelled : undefined;
  }

  private leftOver(index: number, token: number, restOfWord: string): number {
    const { vocabulary } = this.transcript.context;
    const rest = this.rest(index, token, restOfWord);
    const left = rest?.filter((next) => /[\p{L}\p{N}]$/u.test(vocabulary.piece(next)));
    return left ? LEFT_OVER * Math.min(left.length, 2) : Infinity;
  }

  private repair(cost: number, slip: number, index: number, token: number, window: string): Repair {
    const [given, offset] = [this.transcript.line, at(this.offsets, index)];
    const line = () => given.slice(0, offset) + window + given.slice(offset + WINDOW);
    return { cost, slip, line, apply: () => this.applied(index, token, line()) };
  }

  private applied(index: number, token: number, line: string): Transcript {
    const { context, tokens: before } = this.transcript;
    const { lead, size, draft } = this.reading;
    const offset = at(this.offsets, index);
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
