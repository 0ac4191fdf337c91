/**
 * Format 3's table: every token that a line of text can hold, weighed by the model and a voice.
 *
 * Scores are float32. Storing one in its array rounds it, and so does `Math.fround`.
 */

import data from "built/data.json";
import { spellingOf } from "../../model/tokenizer";
import { at, distinct, highest, sum } from "../../sequences";
import { pattern } from "../../story/characters";
import type { Profile } from "../../story/profiles";
import { descending, Draft, OTHERS, type Table } from "../../story/tables";
import type { Vocabulary } from "../../story/vocabulary";
import type { Voice } from "../../story/voices";

/** What is added to a logit, in eighths. */
const { UNUSUAL, AVOIDED, AVOIDED_AFTER, ECHO, RECENT } = data.tables;
const { RECENT_TOKENS, LONG_TOKEN, UNLISTED_FIRST, WORTH_KEEPING } = data.tables;
const { GAIN, SWING, SHARED_BITS, RATE_PER_WARMTH, TOP_K } = data.tables;
const { IMPLAUSIBLE_TOKENS, IMPLAUSIBLE_BITS } = data.tables;

const BARRED = new RegExp(`^$| {2}|[${pattern(data.characters.BARRED)}]`, "u");

/** What each of a model's tokens gains in each voice, whatever came before. */
class Weighing {
  readonly everyToken: Int32Array;
  readonly capitals: Int32Array;
  private readonly ids: Map<string, number>;
  private readonly known = new WeakMap<Voice, Float32Array>();

  constructor(private readonly vocabulary: Vocabulary) {
    const { spellings } = vocabulary;
    this.ids = new Map(spellings.map((spelling, token) => [spelling, token]));
    this.everyToken = Int32Array.from(spellings.keys());
    this.capitals = this.everyToken.filter((token) => /^ (?!I$)[A-Z]/.test(at(spellings, token)));
  }

  /** Of a token that spells this text. */
  id(piece: string): number | undefined {
    return this.ids.get(spellingOf(piece));
  }

  /** A token that is barred has minus infinity. */
  gains(voice: Voice): Float32Array {
    const gains = this.known.get(voice) ?? this.weighed(voice);
    this.known.set(voice, gains);
    return gains;
  }

  private weighed(voice: Voice): Float32Array {
    const unusual = new RegExp(`[^${pattern(voice.usual)}]`, "u");
    const avoided = new Set(voice.avoid.map((word) => spellingOf(` ${word}`)));
    const gains = Float32Array.from(this.vocabulary.spellings, (spelling, token) => {
      if (BARRED.test(this.vocabulary.piece(token))) return -Infinity;
      const small = spelling.replace(/[A-Z]+/g, (capitals) => capitals.toLowerCase());
      return (unusual.test(spelling) ? UNUSUAL : 0) + (avoided.has(small) ? AVOIDED : 0);
    });
    for (const [piece, bias] of Object.entries(voice.bias)) add(gains, [this.id(piece)], bias);
    return gains;
  }
}

/** Once to each token. */
function add(gains: Float32Array, tokens: Iterable<number | undefined>, gain: number): void {
  for (const token of new Set(tokens)) {
    if (token !== undefined) gains[token] = at(gains, token) + gain;
  }
}

const weighings = new WeakMap<Vocabulary, Weighing>();

export class VoiceDraft extends Draft {
  private readonly weighing: Weighing;
  /** What has followed each two tokens of the text, and each three of the examples. */
  private readonly said = new Map<string, number[]>();

  constructor(
    vocabulary: Vocabulary,
    profile: Profile,
    private readonly voice: Voice,
    examples: readonly number[],
  ) {
    super(vocabulary, profile);
    this.weighing = weighings.get(vocabulary) ?? new Weighing(vocabulary);
    weighings.set(vocabulary, this.weighing);
    for (let i = 3; i < examples.length; i++) this.note(examples.slice(i - 3, i), at(examples, i));
  }

  /** Early on it doesn't count, so that a reader finds one salt under every profile. */
  private get warmth(): number | null {
    return this.profile.warmth && this.bits < SHARED_BITS ? 0 : this.profile.warmth;
  }

  override tableName(): string {
    return [this.surprisals.length, this.warmth].join();
  }

  override isPlausible(): boolean {
    return sum(this.surprisals.slice(-IMPLAUSIBLE_TOKENS)) < IMPLAUSIBLE_BITS;
  }

  extend(tokens: readonly number[]): boolean {
    for (const token of tokens) {
      if (this.tokens.length >= 2) this.note(this.tokens.slice(-2), token);
      this.tokens.push(token);
    }
    return true;
  }

  /** The logits as the voice changes them. A token that is barred has minus infinity. */
  scores(logits: Float32Array): Float32Array {
    if (!this.tokens.length) return this.firstScores(logits);
    const scores = this.gainsHere();
    for (let i = 0; i < scores.length; i++) scores[i] = (logits[i] ?? 0) + (scores[i] ?? 0) / 8;
    return scores;
  }

  table(logits: Float32Array, seen?: number): Table {
    const { voice, warmth } = this;
    const { backend } = this.vocabulary.model.engine;
    const scores = this.scores(logits);
    if (warmth === null) {
      const tokens = likeliest(scores);
      const best = Array.from(tokens, (token) => at(scores, token));
      return { tokens, weights: descending(backend.odds(best, this.profile.temperature)) };
    }
    if (voice.knee && this.tokens.length) steepen(scores, Math.fround(voice.knee));
    const temperature = this.tokens.length ? this.temperature(warmth) : voice.first_temperature;
    const table = { tokens: this.weighing.everyToken, weights: this.weights(scores, temperature) };
    return seen === undefined ? table : shortened(table, seen);
  }

  /** The odds, with none for a token that is barred. */
  weights(scores: Float32Array, temperature: number): Int32Array {
    const weights = this.vocabulary.model.engine.backend.odds(scores, temperature).slice();
    for (let i = 0; i < scores.length; i++) if (scores[i] === -Infinity) weights[i] = 0;
    return weights;
  }

  private note(before: readonly number[], token: number): void {
    this.said.set(before.join(), [...this.saidAfter(before), token]);
  }

  private saidAfter(before: readonly number[]): number[] {
    return this.said.get(before.join()) ?? [];
  }

  private firstScores(logits: Float32Array): Float32Array {
    const { voice, weighing, vocabulary } = this;
    const [listed, best] = [Object.entries(voice.first), highest(logits)];
    const scores = weighing.gains(voice).map((gain, token) => {
      if (!vocabulary.piece(token).startsWith(" ")) return -Infinity;
      const logit = at(logits, token);
      const base = listed.length ? Math.fround(Math.fround(logit - best) - UNLISTED_FIRST) : logit;
      return base + gain / 8;
    });
    for (const [piece, logit] of listed) {
      const token = weighing.id(piece);
      if (token !== undefined && scores[token] !== -Infinity) scores[token] = logit / 8;
    }
    return scores;
  }

  private gainsHere(): Float32Array {
    const { tokens, voice, weighing, vocabulary } = this;
    const gains = weighing.gains(voice).slice();
    if (voice.capitals && !/[.!?]$/.test(vocabulary.piece(at(tokens, -1)))) {
      for (const token of weighing.capitals) gains[token] = (gains[token] ?? 0) + voice.capitals;
    }
    const isLong = (token: number) => at(vocabulary.spellings, token).length >= LONG_TOKEN;
    add(gains, tokens.slice(-RECENT_TOKENS).filter(isLong), RECENT);
    add(gains, [...this.saidAfter(tokens.slice(-2)), ...this.saidAfter(tokens.slice(-3))], ECHO);
    const endings = [1, 2].map((count) => vocabulary.text(tokens.slice(-count)));
    const lists = Object.entries(voice.avoid_after).filter(([end]) => endings.includes(end));
    const avoided = distinct(lists.flatMap(([, pieces]) => pieces));
    add(
      gains,
      avoided.map((piece) => weighing.id(piece)),
      AVOIDED_AFTER,
    );
    return gains;
  }

  /** Warmer while the text lags behind its rate, and cooler while it is ahead. */
  private temperature(warmth: number): number {
    const { stages } = this.voice;
    let [goal, temperature, rate] = [0, 0, 0];
    for (const [index, [start, heat, pace]] of stages.entries()) {
      if (start > this.words) continue;
      [temperature, rate] = [heat + warmth, pace ?? 0];
      goal += rate * (Math.min(this.words, stages[index + 1]?.[0] ?? Infinity) - start);
    }
    const lag = goal + RATE_PER_WARMTH * warmth * this.words - this.bits;
    return rate ? temperature + Math.min(Math.max(lag * GAIN, -SWING), SWING) : temperature;
  }
}

/** The TOP_K best tokens in order, ties to the lower id. */
function likeliest(scores: Float32Array): Int32Array {
  const best: number[] = [];
  for (let token = 0, least = -Infinity; token < scores.length; token++) {
    if ((scores[token] ?? least) <= least) continue;
    best.push(token);
    best.sort((a, b) => at(scores, b) - at(scores, a)).splice(TOP_K);
    if (best.length === TOP_K) least = at(scores, at(best, -1));
  }
  return Int32Array.from(best);
}

/** The most that a knee takes off a score, so that a person's rare words stay possible. */
const DEEPEST_DROP = 4;

/** A score's distance from the best counts twice beyond the knee. */
function steepen(scores: Float32Array, knee: number): void {
  const best = highest(scores);
  for (let i = 0; i < scores.length; i++) {
    const score = Math.fround((scores[i] ?? 0) - best);
    scores[i] = score + Math.max(Math.min(Math.fround(score + knee), 0), -DEEPEST_DROP);
  }
}

/** The likely tokens and the one that was seen, each after the run of others before it. */
function shortened(table: Table, seen: number): Table {
  const [tokens, weights] = [[] as number[], [] as number[]];
  let others = 0;
  for (let token = 0; token < table.weights.length; token++) {
    const weight = table.weights[token] ?? 0;
    if (weight >= WORTH_KEEPING || token === seen) {
      tokens.push(OTHERS, token);
      weights.push(others, weight);
      others = 0;
    } else {
      others += weight;
    }
  }
  tokens.push(OTHERS);
  weights.push(others);
  return { tokens: new Int32Array(tokens), weights: new Int32Array(weights) };
}
