/**
 * Writes a text whose words an embedder picks, and brings it to an end.
 *
 * Only `body` decides bits. The table bars almost nothing, so a draft that a chat would rewrite, that
 * a reader would split otherwise or that is unfit to send is given up, and its caller tries again.
 */

import data from "built/data.json";
import type { Embedder } from "../../coders/embedding";
import { MAX_STORY_TOKENS } from "../../limits";
import { sample } from "../../random";
import { at, same, sum } from "../../sequences";
import type { State } from "../../story/alphabet";
import { DEFAULT } from "../../story/profiles";
import { Stuck } from "../../story/tables";
import { SHORTEST_BYTES, sizeOf, type VoiceContext } from "./context";
import { CLAIM, isUnfit, LINK } from "./screen";
import type { VoiceDraft } from "./tables";

const { SENTENCE_TOKENS, OPENING_TEMPERATURE, ENDING_TEMPERATURE, PATIENCE } = data.writer;
const { STOPS, HASTE, HASTE_PER_TOKEN, MOST_HASTE, RUT_TOKENS, RUT_BITS } = data.writer;
/** Of tokens that the alphabet refuses, for one that carries nothing. */
const MOST_DRAWS = 200;

/** One attempt at one text. A `choosy` one also gives up a message that claims a fact. */
export class Writer {
  readonly draft: VoiceDraft;
  private state: State = { position: "pause" };
  /** The index of the last word's first token. */
  private word = 0;
  private openingSize = 0;

  constructor(
    private readonly context: VoiceContext,
    private readonly begin: string,
    private readonly choosy: boolean,
    private readonly onToken: (line: string) => void,
  ) {
    this.draft = context.draft(DEFAULT, []);
    for (const token of context.encode(begin)) this.add(token);
  }

  /** One token that carries nothing, so that the user's last word isn't made longer. */
  async leaveWord(): Promise<void> {
    if (!["word", "number", "apostrophe"].includes(this.state.position)) return;
    const scores = this.draft.scores(await this.logits());
    for (const [token, piece] of this.context.vocabulary.pieces.entries()) {
      if (/^[\p{L}\p{N}]/u.test(piece)) scores[token] = -Infinity;
    }
    this.add(this.draw(scores, OPENING_TEMPERATURE));
  }

  /** Completes the opening with words that carry nothing. */
  async firstSentence(): Promise<void> {
    for (let count = 0; !this.endsSentence(); count++) {
      if (count === SENTENCE_TOKENS) throw new Stuck();
      const scores = this.hastened(await this.logits(), count - PATIENCE);
      this.add(this.draw(scores, OPENING_TEMPERATURE));
    }
  }

  async body(embedder: Embedder): Promise<void> {
    const { draft } = this;
    this.openingSize = sizeOf(draft.text);
    while (!embedder.done) {
      const table = draft.table(await this.logits());
      draft.choose(table, embedder.choose(table.weights));
      this.follow();
      const recent = draft.surprisals.slice(-RUT_TOKENS);
      const isRut = recent.length === RUT_TOKENS && sum(recent) < RUT_BITS;
      if (!draft.isPlausible() || isRut) throw new Stuck();
    }
  }

  /** Finishes the sentence. A message may also just stop, as people's do. */
  async end(): Promise<void> {
    const lineBreak = at(this.context.model.encode("\n"), 0);
    for (let count = 0; ; count++) {
      if (count === SENTENCE_TOKENS) throw new Stuck();
      const isEnough = sizeOf(this.draft.text) - this.openingSize >= SHORTEST_BYTES;
      if (isEnough && this.endsSentence()) break;
      const logits = await this.logits();
      const scores = this.hastened(logits, isEnough ? count : -1);
      const { position, quoted, bracketed, pending } = this.state;
      const isAfterWord = position === "word" && !quoted && !bracketed && !pending;
      if (isEnough && this.isMessage && isAfterWord) scores[lineBreak] = at(logits, lineBreak);
      const token = this.draw(scores, ENDING_TEMPERATURE, lineBreak);
      if (token === lineBreak) break;
      this.add(token);
    }
    this.review(this.draft.tokens.length);
  }

  private get isMessage(): boolean {
    return this.context.voice.style === "message";
  }

  private async logits(): Promise<Float32Array> {
    return at(await this.context.logits(this.draft.tokens), 0);
  }

  private hastened(logits: Float32Array, count: number): Float32Array {
    const scores = this.draft.scores(logits);
    if (count < 0) return scores;
    const haste = Math.min(HASTE + HASTE_PER_TOKEN * (count + 1), MOST_HASTE);
    for (const stop of STOPS) {
      const [token, ...more] = this.context.model.encode(stop);
      if (token !== undefined && !more.length) scores[token] = at(scores, token) + haste;
    }
    return scores;
  }

  /** Draws until the alphabet admits the token, which is quicker than asking it of every one. */
  private draw(scores: Float32Array, temperature: number, exempt?: number): number {
    for (let draws = 0; draws < MOST_DRAWS; draws++) {
      const token = sample(this.draft.weights(scores, temperature));
      if (token < 0) break;
      if (token === exempt || this.context.vocabulary.after(this.state, token)) return token;
      scores[token] = -Infinity;
    }
    throw new Stuck();
  }

  private endsSentence(): boolean {
    const { vocabulary } = this.context;
    const word = vocabulary.text(this.draft.tokens.slice(this.word));
    return vocabulary.alphabet.endsSentence(this.state, word);
  }

  private add(token: number): void {
    this.draft.extend([token]);
    this.follow();
  }

  /** Holds the draft to the alphabet, and reviews it whenever a word is complete. */
  private follow(): void {
    const [{ vocabulary }, { tokens }] = [this.context, this.draft];
    const state = vocabulary.after(this.state, at(tokens, -1));
    if (!state || tokens.length >= MAX_STORY_TOKENS) throw new Stuck();
    this.state = state;
    if (vocabulary.startsWord(at(tokens, -1))) {
      this.word = tokens.length - 1;
      this.review(this.word);
    }
    this.onToken(this.draft.text);
  }

  private review(count: number): void {
    const { model, vocabulary, voice } = this.context;
    const tokens = this.draft.tokens.slice(0, count);
    const line = vocabulary.text(tokens);
    const written = line.slice(1 + this.begin.length);
    const shunsClaims = this.choosy && this.isMessage && voice.language === "en";
    if (
      written &&
      (!same(model.encode(line), tokens) ||
        !(this.begin || /^\p{L}/u.test(written)) ||
        LINK.test(written) ||
        isUnfit(written, voice.language) ||
        (shunsClaims && CLAIM.test(written)))
    ) {
      throw new Stuck();
    }
  }
}
