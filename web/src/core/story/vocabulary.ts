/** What a model's tokens spell, and which may come next. */

import { joined, textOf } from "../bytes";
import type { Model } from "../model";
import { same } from "../sequences";
import type { Alphabet, State } from "./alphabet";

/** A script with no spaces has these where its tokenizer starts afresh. */
const WORD_START = /^[ 、。！，：；？]/;

const MOST_REMEMBERED = 1 << 14;

interface Piece {
  bytes: Uint8Array;
  text: string;
}

export class Vocabulary {
  private readonly pieces = new Map<number, Piece>();
  private readonly spelled = new Map<string, boolean>();

  constructor(
    readonly model: Model,
    readonly alphabet: Alphabet,
  ) {}

  /** Part of a character is U+FFFD. An added token has no text. */
  piece(token: number): string {
    return this.pieceOf(token).text;
  }

  data(tokens: readonly number[]): Uint8Array {
    return joined(...tokens.map((token) => this.pieceOf(token).bytes));
  }

  text(tokens: readonly number[]): string {
    return textOf(this.data(tokens));
  }

  startsWord(token: number): boolean {
    return WORD_START.test(this.piece(token));
  }

  after(state: State, token: number): State | undefined {
    const { bytes } = this.pieceOf(token);
    return bytes.length ? this.alphabet.advance(state, bytes) : undefined;
  }

  /** What a token counts towards a story's rate. A Chinese or Japanese character is half. */
  words(token: number): number {
    const { bytes } = this.pieceOf(token);
    return +(bytes[0] === 32) + bytes.filter((byte) => byte >= 0xe3 && byte <= 0xe9).length / 2;
  }

  /**
   * Whether a reader, who has only text, would split this beginning of a word the same way, and the
   * format admits it. `state` is the one after it.
   */
  spells(word: readonly number[], state: State): boolean {
    const key = word.join();
    let spells = this.spelled.get(key);
    if (spells === undefined) {
      const text = this.text(word);
      spells =
        this.alphabet.admitsWord(state, text) &&
        (!!state.pending || same(this.model.encode(text), word));
      if (this.spelled.size >= MOST_REMEMBERED) this.spelled.clear();
      this.spelled.set(key, spells);
    }
    return spells;
  }

  private pieceOf(token: number): Piece {
    let piece = this.pieces.get(token);
    if (!piece) {
      const { tokenizer } = this.model;
      const bytes = tokenizer.bytes(tokenizer.added.has(token) ? [] : [token]);
      if (this.pieces.size >= MOST_REMEMBERED) this.pieces.clear();
      this.pieces.set(token, (piece = { bytes, text: textOf(bytes) }));
    }
    return piece;
  }
}

const vocabularies = new WeakMap<Model, Map<Alphabet, Vocabulary>>();

export function vocabularyOf(model: Model, alphabet: Alphabet): Vocabulary {
  const known = vocabularies.get(model) ?? new Map<Alphabet, Vocabulary>();
  const vocabulary = known.get(alphabet) ?? new Vocabulary(model, alphabet);
  vocabularies.set(model, known.set(alphabet, vocabulary));
  return vocabulary;
}
