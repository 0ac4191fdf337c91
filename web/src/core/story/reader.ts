/** Follows a story's choices. The text is all there, so the model sees many tokens in one pass. */

import { CODERS, Extractor } from "../coders/embedding";
import { MAX_STORY_CHARS, MAX_STORY_TOKENS } from "../limits";
import type { Model } from "../model";
import { PASS_TOKENS } from "../model/engine";
import { at } from "../sequences";
import type { Context } from "./context";
import type { Profile } from "./profiles";
import { type Draft, indexIn, type Table } from "./tables";

/** Of the longest story that a folded text could start with. */
export const tokensOf = (model: Model, line: string): number[] =>
  model.encode(Array.from(line).slice(0, MAX_STORY_CHARS).join("")).slice(0, MAX_STORY_TOKENS);

/** A story's choices under one profile, as far as they settle `size` bytes or make sense. */
export class Reading {
  /** The tokens of the opening. */
  readonly lead: number;
  readonly extractor: Extractor;
  /** One for each choice, and then the one that the text strayed from, if it did. */
  readonly tables: Table[] = [];
  wantsMore = true;
  /** Whether its check byte fits a key, once that is known. */
  fits?: boolean;
  /** The largest size at which it has been unsealed. */
  tried = 0;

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
    const index = indexIn(table, token);
    if (index === undefined || !this.extractor.follow(table.weights, index)) {
      this.wantsMore = false;
    } else {
      this.draft.choose(table, index);
      this.wantsMore = this.draft.isPlausible() && !this.extractor.holds(this.size);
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

  /** Follows at most `chunk` more tokens, and says whether any were wanted. */
  async read(chunk = PASS_TOKENS): Promise<boolean> {
    const { context, tokens } = this;
    const going = this.readings.filter(
      ({ wantsMore, draft }) => wantsMore && draft.tokens.length < tokens.length,
    );
    if (going.every(({ fits }) => fits === false)) return false;
    const start = Math.min(...going.map(({ draft }) => draft.tokens.length));
    const end = Math.min(start + chunk, tokens.length);
    const logits = await context.logits(tokens.slice(0, end - 1), end - start);
    for (const [row, token] of tokens.slice(start, end).entries()) {
      const tables = new Map<unknown, Table>();
      for (const reading of going) {
        if (!reading.wantsMore || reading.draft.tokens.length !== start + row) continue;
        const name = reading.draft.tableName();
        const table = tables.get(name) ?? reading.draft.table(at(logits, row), token);
        tables.set(name, table);
        reading.take(table, token);
      }
    }
    return true;
  }
}
