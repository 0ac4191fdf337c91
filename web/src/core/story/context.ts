/** What the model sees before a story. */

import type { Model } from "../model";
import type { Format } from "./format";
import type { Profile } from "./profiles";
import { Draft } from "./tables";
import { type Vocabulary, vocabularyOf } from "./vocabulary";

/** A model, a format and a prompt: with a profile, all that a story's tables rest on. */
export class Context {
  readonly vocabulary: Vocabulary;
  /** A space that ends the prompt belongs to the story's first token. */
  private readonly space: string;
  private readonly feed: number[];

  constructor(
    readonly model: Model,
    readonly form: Format,
    readonly prompt: string,
  ) {
    this.vocabulary = vocabularyOf(model, form.alphabet);
    this.space = prompt.endsWith(" ") ? " " : "";
    this.feed = form.feed(model, prompt);
  }

  encode(line: string): number[] {
    return this.model.encode(line && this.space + line);
  }

  /** All that the model sees when a story begins so. */
  seen(story: readonly number[]): number[] {
    return [...this.feed, ...story];
  }

  /** None if the opening is outside the alphabet. */
  draft(profile: Profile, opening: readonly number[]): Draft | undefined {
    const { vocabulary, space, form } = this;
    const draft =
      opening.length || !form.firstToken
        ? new Draft(vocabulary, profile, space ? "pause" : "space")
        : new Draft(vocabulary, profile, space ? "before start" : "start", form.firstToken);
    if (form.barsPrompt) draft.bar(this.feed.slice(this.model.template.before.length));
    return draft.extend(opening) ? draft : undefined;
  }
}
