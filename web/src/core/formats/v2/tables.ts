/** The tables of formats 1 and 2: the likeliest tokens that the alphabet admits. */

import { at, highest } from "../../sequences";
import type { State } from "../../story/alphabet";
import { descending, Draft, type Table } from "../../story/tables";

/** No word may start after the same four tokens twice. */
const ECHO = 4;
const [GAIN, SWING] = [1 / 96, 0.375];

/**
 * A candidate `floor` times less likely than the first is dropped, and the temperature is steered
 * to a `rate` in bits a word.
 */
type Ranking = [topK: number, temperature: number, floor?: number, rate?: number];

const RANKINGS: Partial<Record<string, Ranking>> = {
  default: [64, 1.05, 32, 3.125],
  compact: [256, 1.2, 64, 4.125],
  calm: [32, 0.8, 16, 2.25],
};
const PAPER: Ranking = [8, 0.8];

/** Likeliest first, ties to the lower id. It sorts only what is used. */
function* ranked(logits: Float32Array): Generator<number> {
  const best = highest(logits);
  for (let ceiling = Infinity, depth = 6, left = logits.length; left && depth < 1e9; depth *= 1.5) {
    const band = between(logits, best - depth, ceiling);
    yield* band.sort((a, b) => at(logits, b) - at(logits, a));
    left -= band.length;
    ceiling = best - depth;
  }
}

function between(logits: Float32Array, level: number, ceiling: number): number[] {
  const band = [];
  for (let token = 0; token < logits.length; token++) {
    const logit = logits[token] ?? -Infinity;
    if (logit >= level && logit < ceiling) band.push(token);
  }
  return band;
}

/** A story with no row has an opening, so none here starts with a table. */
export class RankedDraft extends Draft {
  private state: State = { position: "space" };
  private word: readonly number[] = [];
  private readonly said = new Set<string>();

  /** It is empty only if the model has no way on. */
  table(logits: Float32Array): Table {
    const [topK, base, floor = Infinity, rate] = RANKINGS[this.profile.name] ?? PAPER;
    const lag = rate ? (rate * this.words - this.bits) * GAIN : 0;
    const temperature = base + Math.min(Math.max(lag, -SWING), SWING);
    // Only a short cut: whatever lies beyond this reach is well under the floor.
    const tokens = this.admitted(logits, topK, temperature * Math.log(floor * 1.05));
    const chosen = tokens.map((token) => at(logits, token));
    const odds = descending(this.vocabulary.model.engine.backend.odds(chosen, temperature));
    const weights = odds.filter((weight) => weight * floor >= at(odds, 0));
    return { tokens: Int32Array.from(tokens.slice(0, weights.length)), weights };
  }

  extend(tokens: readonly number[]): boolean {
    for (const token of tokens) {
      const state = this.vocabulary.after(this.state, token);
      if (!state) return false;
      if (this.vocabulary.startsWord(token)) this.said.add(this.phrase(token));
      [this.state, this.word] = [state, this.wordWith(token)];
      this.tokens.push(token);
    }
    return true;
  }

  /** Counts another text's phrases as said. */
  bar(tokens: readonly number[]): void {
    for (const [index, token] of tokens.entries()) {
      if (index >= ECHO && this.vocabulary.startsWord(token)) {
        this.said.add(tokens.slice(index - ECHO, index + 1).join());
      }
    }
  }

  private phrase(token: number): string {
    return [...this.tokens.slice(-ECHO), token].join();
  }

  private wordWith(token: number): number[] {
    return this.vocabulary.startsWord(token) ? [token] : [...this.word, token];
  }

  /** Likeliest first, as far as logits within `reach` of the first one's. */
  private admitted(logits: Float32Array, most: number, reach: number): number[] {
    const tokens: number[] = [];
    for (const token of ranked(logits)) {
      if (tokens.length && at(logits, at(tokens, 0)) - at(logits, token) > reach) break;
      const state = this.vocabulary.after(this.state, token);
      if (!state || this.said.has(this.phrase(token))) continue;
      if (this.vocabulary.spells(this.wordWith(token), state) && tokens.push(token) === most) break;
    }
    return tokens;
  }
}
