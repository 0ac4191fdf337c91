/** A story so far, and the table of what may come next. A writer and a reader share this code. */

import { surprisal } from "../coders/information";
import { at } from "../sequences";
import type { Profile } from "./profiles";
import type { Vocabulary } from "./vocabulary";

/** In the place of a token: a run of tokens that a reader has no need to tell apart. */
export const OTHERS = -1;

/** This attempt gives no good story. Another, with new random bits, may. */
export class Stuck extends Error {}

export interface Table {
  tokens: Int32Array;
  weights: Int32Array;
}

export function indexIn({ tokens, weights }: Table, token: number): number | undefined {
  const index = tokens.indexOf(token);
  return weights[index] ? index : undefined;
}

/** `exp2` is not quite monotonic, and the coders' trees count on an ordered table. */
export function descending(weights: Int32Array): Int32Array {
  let least = Infinity;
  return weights.map((weight) => (least = Math.min(least, weight)));
}

export abstract class Draft {
  readonly tokens: number[] = [];
  /** In bits, of the tokens that were chosen from tables. */
  readonly surprisals: number[] = [];
  /** These two are of the same. */
  words = 0;
  bits = 0;

  constructor(
    readonly vocabulary: Vocabulary,
    readonly profile: Profile,
  ) {}

  get text(): string {
    return this.vocabulary.text(this.tokens).replace(/^ /, "");
  }

  /** Drafts of one text, at one token, have the same table if these are equal. */
  tableName(): unknown {
    return this;
  }

  /** Whether a writer would have gone on. */
  isPlausible(): boolean {
    return true;
  }

  /** A reader, who has `seen` the next token, may get a shorter table that codes alike. */
  abstract table(logits: Float32Array, seen?: number): Table;

  /** Adds tokens that no table offered, unless the format doesn't allow them. */
  abstract extend(tokens: readonly number[]): boolean;

  choose(table: Table, index: number): void {
    const [token, bits] = [at(table.tokens, index), surprisal(table.weights, index)];
    this.surprisals.push(bits);
    this.bits += bits;
    this.words += this.vocabulary.words(token);
    this.extend([token]);
  }
}
