/** What the model is told before a story, and how it is asked. */

import data from "built/data.json";
import type { Model } from "../model";
import { Draft } from "./candidates";
import { LETTERS, pattern, UNSPACED_LETTERS } from "./characters";
import { FIRST_TOKEN, type Profile } from "./profiles";
import { type Vocabulary, vocabularyOf } from "./vocabulary";

export const { TALE, NOTE, ABROAD } = data.continuations;

const BEYOND_ASCII = new RegExp(`[${pattern(`${LETTERS} ${UNSPACED_LETTERS}`)}]`, "u");
const PERSONAL = new RegExp(
  "[!?]|(?<![A-Za-z])(i|me|my|we|us|our|you|your|hi|hey|hello|dear|sorry|thanks|today|yesterday)" +
    "(?![A-Za-z])",
  "i",
);

/** The prompt for a story's body. Its only sign of its style is how it opens. */
export const continuation = (firstSentence: string): string =>
  BEYOND_ASCII.test(firstSentence) ? ABROAD : PERSONAL.test(firstSentence) ? NOTE : TALE;

/** A model and a prompt: with a profile, all that a story's tables rest on. */
export class Context {
  readonly vocabulary: Vocabulary;
  /** A space that ends the prompt belongs to the story's first token. */
  private readonly space: string;
  private readonly feed: number[];

  /** The prompt's first line is the request, and the rest starts the model's answer. */
  constructor(
    readonly model: Model,
    readonly prompt: string,
  ) {
    const [request = "", ...answer] = prompt.replace(/ $/, "").split("\n");
    this.vocabulary = vocabularyOf(model);
    this.space = prompt.endsWith(" ") ? " " : "";
    this.feed = [
      ...model.encode(request),
      ...model.template.after,
      ...model.encode(answer.join("\n")),
    ];
  }

  encode(line: string): number[] {
    return this.model.encode(line && this.space + line);
  }

  /** All that the model sees when a story begins so. */
  seen(story: readonly number[]): number[] {
    return [...this.model.template.before, ...this.feed, ...story];
  }

  /** None if the opening is outside the alphabet. */
  draft(profile: Profile, opening: readonly number[]): Draft | undefined {
    const draft = opening.length
      ? new Draft(this.model, profile, this.space ? "pause" : "space")
      : new Draft(this.model, profile, this.space ? "before start" : "start", FIRST_TOKEN);
    draft.bar(this.feed);
    return draft.extend(opening) ? draft : undefined;
  }
}
