/** What a model's tokens spell, and which may come next. */

import { textOf } from "../bytes";
import { MAX_BEGIN_CHARS } from "../limits";
import type { Model } from "../model";
import { bytesIn } from "../model/tokenizer";
import { at, lengthOf, range, same } from "../sequences";
import type { Alphabet, Position, State } from "./alphabet";

/** A script with no spaces has these where its tokenizer starts afresh. */
const WORD_START = /^[ 、。！，：；？]/;

const MOST_REMEMBERED = 1 << 14;

export class Vocabulary {
  /** Each token's bytes, one in each character. An added token has none. */
  readonly spellings: readonly string[];
  /** Each token's text. Part of a character is U+FFFD. */
  readonly pieces: readonly string[];
  private readonly spelled = new Map<string, boolean>();

  constructor(
    readonly model: Model,
    readonly alphabet: Alphabet,
  ) {
    const { tokenizer, engine } = model;
    this.spellings = range(0, engine.backend.shape.vocabulary).map((token) =>
      tokenizer.added.has(token) ? "" : tokenizer.spelling(token),
    );
    this.pieces = this.spellings.map((one) =>
      /\P{ASCII}/u.test(one) ? textOf(bytesIn(one)) : one,
    );
  }

  piece(token: number): string {
    return at(this.pieces, token);
  }

  data(tokens: readonly number[]): Uint8Array {
    return bytesIn(tokens.map((token) => at(this.spellings, token)).join(""));
  }

  text(tokens: readonly number[]): string {
    return textOf(this.data(tokens));
  }

  startsWord(token: number): boolean {
    return WORD_START.test(this.piece(token));
  }

  after(state: State, token: number): State | undefined {
    const bytes = this.data([token]);
    return bytes.length ? this.alphabet.advance(state, bytes) : undefined;
  }

  /** What a token counts towards a story's rate. A Chinese or Japanese character is half. */
  words(token: number): number {
    const bytes = this.data([token]);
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

  /** After how many tokens each of a text's first sentences ends, within an opening. */
  sentenceEnds(tokens: readonly number[], most: number, start: Position): number[] {
    const ends: number[] = [];
    let [state, word]: [State | undefined, number] = [{ position: start }, 0];
    for (const [index, token] of tokens.entries()) {
      state = this.after(state, token);
      if (!state) break;
      if (this.startsWord(token)) word = index;
      if (!this.alphabet.endsSentence(state, this.text(tokens.slice(word, index + 1)))) continue;
      const length = lengthOf(this.text(tokens.slice(0, index + 1)).replace(/^ /, ""));
      if (ends.push(index + 1) === most || length >= MAX_BEGIN_CHARS) break;
    }
    return ends;
  }
}

const vocabularies = new WeakMap<Model, Map<Alphabet, Vocabulary>>();

export function vocabularyOf(model: Model, alphabet: Alphabet): Vocabulary {
  const known = vocabularies.get(model) ?? new Map<Alphabet, Vocabulary>();
  const vocabulary = known.get(alphabet) ?? new Vocabulary(model, alphabet);
  vocabularies.set(model, known.set(alphabet, vocabulary));
  return vocabulary;
}
