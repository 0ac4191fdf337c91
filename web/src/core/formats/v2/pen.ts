/** Adds tokens to a draft, one at a time. */

import { MAX_STORY_TOKENS } from "../../limits";
import { sample } from "../../random";
import { at, same } from "../../sequences";
import { type Draft, Stuck, type Table } from "../../story/tables";
import type { Context } from "../../story/context";

const SENTENCE_TOKENS = 80;

export type Pick = (table: Table) => number;

export const favouring =
  (wanted: (token: number) => boolean, times: number): Pick =>
  ({ tokens, weights }) =>
    sample(weights.map((weight, i) => weight * (wanted(at(tokens, i)) ? times : 1)));

export class Pen {
  private whispered: { after: number; tokens: number[] } = { after: 0, tokens: [] };
  private last?: { seen: number[]; logits: Float32Array };

  constructor(
    readonly context: Context,
    public draft: Draft,
    private readonly onToken: (line: string) => void,
  ) {}

  /** For the draft's next token. Nothing else may use the engine between a pen's calls. */
  async logits(): Promise<Float32Array> {
    const story = [...this.draft.tokens];
    story.splice(this.whispered.after, 0, ...this.whispered.tokens);
    const seen = this.context.seen(story);
    if (!this.last || !same(this.last.seen, seen)) {
      this.last = { seen, logits: await this.context.model.engine.next(seen) };
    }
    return this.last.logits;
  }

  /** The model sees these words next, and the draft doesn't get them. */
  whisper(text: string): void {
    this.whispered = { after: this.draft.tokens.length, tokens: this.context.model.encode(text) };
  }

  /** Adds the candidate that `pick` names, or else an ordinary draw. */
  async token(pick: Pick = (table) => sample(table.weights)): Promise<void> {
    const table = this.draft.table(await this.logits());
    if (!table.tokens.length || this.draft.tokens.length >= MAX_STORY_TOKENS) throw new Stuck();
    this.draft.choose(table, pick(table));
    this.onToken(this.draft.text);
  }

  /** Favours a full stop wherever one fits. */
  readonly eagerly: Pick = favouring((token) => this.draft.wouldEnd(token), 16);

  /** Samples on, and eagerly after `patience` tokens. */
  async endSentence(patience: number): Promise<void> {
    for (let count = 0; count < SENTENCE_TOKENS; count++) {
      if (this.draft.complete) return;
      await this.token(count >= patience ? this.eagerly : undefined);
    }
    throw new Stuck();
  }
}
