/** The table of tokens that may come next. The writer and the reader share this one routine. */

import { surprisal } from "../coders/information";
import { at } from "../sequences";
import { type Profile, temperatureAfter } from "./profiles";
import type { Position, State } from "./alphabet";
import type { Vocabulary } from "./vocabulary";

/** No word may start after the same four tokens twice, so the model can't loop. */
const ECHO = 4;

/** This attempt gives no good story. Another, with new random bits, may. */
export class Stuck extends Error {}

export interface Table {
  tokens: number[];
  /** Positive, largest first. */
  weights: number[];
}

/** Likeliest first, ties to the lower id. It sorts only what is used. */
function* ranked(logits: Float32Array): Generator<number> {
  let highest = -Infinity;
  for (let token = 0; token < logits.length; token++) {
    const logit = logits[token] ?? -Infinity;
    if (logit > highest) highest = logit;
  }
  for (let ceiling = Infinity, depth = 6, left = logits.length; left && depth < 1e9; depth *= 1.5) {
    const band = between(logits, highest - depth, ceiling);
    yield* band.sort((a, b) => at(logits, b) - at(logits, a));
    left -= band.length;
    ceiling = highest - depth;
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

/** A story so far. */
export class Draft {
  tokens: number[] = [];
  /** These two are of the chosen tokens. */
  words = 0;
  bits = 0;
  private state: State;
  private word: readonly number[] = [];
  private said = new Set<string>();

  constructor(
    readonly vocabulary: Vocabulary,
    public profile: Profile,
    position: Position = "space",
    private readonly firstToken?: Profile,
  ) {
    this.state = { position };
  }

  get text(): string {
    return this.vocabulary.text(this.tokens).replace(/^ /, "");
  }

  get position(): Position {
    return this.state.position;
  }

  /** Whether it ends on a full sentence. */
  get complete(): boolean {
    return this.vocabulary.alphabet.endsSentence(this.state, this.vocabulary.text(this.word));
  }

  wouldEnd(token: number): boolean {
    const word = this.vocabulary.text(this.wordWith(token));
    return this.vocabulary.alphabet.endsSentence(this.vocabulary.after(this.state, token), word);
  }

  /** The likeliest admitted tokens. It is empty only if the model has no way on. */
  table(logits: Float32Array): Table {
    const profile = this.tokens.length ? this.profile : (this.firstToken ?? this.profile);
    const temperature = temperatureAfter(profile, this.words, this.bits);
    const floor = profile.floor ?? Infinity;
    // Only a short cut: whatever lies beyond this reach is well under the floor.
    const tokens = this.admitted(logits, profile.top_k, temperature * Math.log(floor * 1.05));
    const chosen = tokens.map((token) => at(logits, token));
    // exp2 is not quite monotonic, and the coders count on an ordered table.
    let least = Infinity;
    const weights = Array.from(
      this.vocabulary.model.engine.backend.odds(chosen, temperature),
      (weight) => (least = Math.min(least, weight)),
    ).filter((weight, _, all) => weight * floor >= at(all, 0));
    return { tokens: tokens.slice(0, weights.length), weights };
  }

  choose(table: Table, index: number): void {
    const token = at(table.tokens, index);
    this.bits += surprisal(table.weights, index);
    this.words += this.vocabulary.words(token);
    this.extend([token]);
  }

  /** Adds tokens that no table offered, unless they are outside the alphabet. */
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

  copy(): Draft {
    const twin = Object.assign(new Draft(this.vocabulary, this.profile), this);
    return Object.assign(twin, { tokens: [...this.tokens], said: new Set(this.said) });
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
