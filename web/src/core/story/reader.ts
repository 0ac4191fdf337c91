/** Follows a story's choices. The text is all there, so the model sees many tokens in one pass. */

import { CODERS, Extractor } from "../coders/embedding";
import { MAX_BEGIN_CHARS, MAX_STORY_CHARS, MAX_STORY_TOKENS } from "../limits";
import type { Model } from "../model";
import { PASS_TOKENS } from "../model/engine";
import { at, lengthOf } from "../sequences";
import { Context } from "./context";
import type { Format } from "./format";
import { DEFAULT, type Profile } from "./profiles";
import { Draft, type Table } from "./tables";
import { vocabularyOf } from "./vocabulary";

/** Of the longest story that a folded text could start with. */
export const tokensOf = (model: Model, line: string): number[] =>
  model.encode(Array.from(line).slice(0, MAX_STORY_CHARS).join("")).slice(0, MAX_STORY_TOKENS);

/** The context of a story's body, and where its first `most` sentences end. */
export function openingOf(model: Model, form: Format, tokens: readonly number[], most: number) {
  const draft = new Draft(vocabularyOf(model, form.alphabet), DEFAULT);
  const ends: number[] = [];
  for (const token of tokens) {
    if (ends.length === most || !draft.extend([token])) break;
    if (draft.complete) {
      ends.push(draft.tokens.length);
      if (lengthOf(draft.text) >= MAX_BEGIN_CHARS) break;
    }
  }
  const first = draft.vocabulary.text(tokens.slice(0, ends[0] ?? 0));
  return { context: new Context(model, form, form.continuation(first)), ends };
}

/** A story's choices under one profile, as far as they settle `size` bytes or make sense. */
export class Reading {
  /** The tokens of the opening. */
  readonly lead: number;
  readonly extractor: Extractor;
  /** One for each choice, and then the one that the text strayed from, if it did. */
  readonly tables: Table[] = [];
  wantsMore = true;

  constructor(
    readonly draft: Draft,
    readonly size: number,
  ) {
    this.lead = draft.tokens.length;
    this.extractor = new Extractor(CODERS[draft.profile.coder]);
  }

  get choices(): number {
    return this.extractor.choices;
  }

  get strayed(): boolean {
    return this.tables.length > this.choices;
  }

  take(table: Table, token: number): void {
    this.tables.push(table);
    const index = table.tokens.indexOf(token);
    this.wantsMore = index >= 0 && this.extractor.follow(table.weights, index);
    if (this.wantsMore) {
      this.draft.choose(table, index);
      this.wantsMore = !this.extractor.holds(this.size);
    }
  }
}

export interface Way {
  profile: Profile;
  lead: number;
  /** Of the largest message. */
  size: number;
}

/** A line that may start with a story, as it is tokenised, and the ways in which it is read. */
export class Transcript {
  readonly readings: Reading[];
  /** The tokens of the longest opening. */
  readonly lead: number;

  constructor(
    readonly context: Context,
    readonly line: string,
    readonly tokens: readonly number[],
    ways: readonly Way[],
  ) {
    this.readings = ways.flatMap(({ profile, lead, size }) => {
      const draft = context.draft(profile, tokens.slice(0, lead));
      return draft ? [new Reading(draft, size)] : [];
    });
    this.lead = Math.max(0, ...ways.map((way) => way.lead));
  }

  /** The most that any reading has followed. */
  get choices(): number {
    return Math.max(0, ...this.readings.map((reading) => reading.choices));
  }

  /** A small first `chunk` suits a line that will probably stray soon. */
  async read(chunk = PASS_TOKENS): Promise<void> {
    const { context, tokens } = this;
    for (; ; chunk = Math.min(2 * chunk, PASS_TOKENS)) {
      const wanting = this.readings.filter(
        (reading) => reading.wantsMore && reading.draft.tokens.length < tokens.length,
      );
      if (!wanting.length) return;
      const start = Math.min(...wanting.map((reading) => reading.draft.tokens.length));
      const end = Math.min(start + chunk, tokens.length);
      const seen = context.seen(tokens.slice(0, end - 1));
      const logits = await context.model.engine.logits(seen, end - start);
      for (const reading of wanting) {
        for (let next = reading.draft.tokens.length; next < end && reading.wantsMore; next++) {
          reading.take(reading.draft.table(at(logits, next - start)), at(tokens, next));
        }
      }
    }
  }
}
