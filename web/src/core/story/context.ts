/** What the model sees before a story. */

import type { Model } from "../model";
import type { Alphabet } from "./alphabet";
import type { Profile } from "./profiles";
import type { Draft } from "./tables";
import { type Vocabulary, vocabularyOf } from "./vocabulary";

/** A model and a prompt: with a profile, all that a story's tables rest on. */
export abstract class Context {
  abstract readonly version: number;
  /** What the story's first token starts with, and its text doesn't show. */
  readonly space: string = "";
  readonly vocabulary: Vocabulary;

  constructor(
    readonly model: Model,
    alphabet: Alphabet,
    /** What the model sees before the story. */
    protected readonly feed: readonly number[],
  ) {
    this.vocabulary = vocabularyOf(model, alphabet);
  }

  encode(line: string): number[] {
    return this.model.encode(line && this.space + line);
  }

  /** What follows each of the story's last `rows` tokens, until the engine is next used. */
  logits(story: readonly number[], rows = 1): Promise<Float32Array[]> {
    return this.model.engine.logits([...this.feed, ...story], rows, this.feed.length - 1);
  }

  /** None if the format doesn't allow the opening. */
  abstract draft(profile: Profile, opening: readonly number[]): Draft | undefined;
}
