/** What the model is told before a story of format 2. These words decide its bits. */

import type { Model } from "../../model";
import { SCRIPTS } from "../../story/alphabet";
import { LETTERS, pattern, UNSPACED_LETTERS } from "../../story/characters";
import { Context } from "../../story/context";
import type { Profile } from "../../story/profiles";
import { RankedDraft } from "./tables";

const TALE = "Write a gentle story in simple words.";
const NOTE = "Write a few lines about my day, in the first person.\nWell, where do I start?\n";
const ABROAD = "Write a short, simple text about everyday life.";

const BEYOND_ASCII = new RegExp(`[${pattern(`${LETTERS} ${UNSPACED_LETTERS}`)}]`, "u");
const PERSONAL = new RegExp(
  "[!?]|(?<![A-Za-z])(i|me|my|we|us|our|you|your|hi|hey|hello|dear|sorry|thanks|today|yesterday)" +
    "(?![A-Za-z])",
  "i",
);

/** The prompt for a story's body. Its only sign of its style is how it opens. */
export const continuation = (firstSentence: string): string =>
  BEYOND_ASCII.test(firstSentence) ? ABROAD : PERSONAL.test(firstSentence) ? NOTE : TALE;

/** The prompt's first line is a request, and the rest starts the model's answer. */
export class AnswerContext extends Context {
  readonly version = 2;

  constructor(model: Model, prompt: string) {
    const [request = "", ...answer] = prompt.split("\n");
    const { before, after } = model.template;
    const asked = [...model.encode(request), ...after, ...model.encode(answer.join("\n"))];
    super(model, SCRIPTS, [...before, ...asked]);
  }

  draft(profile: Profile, opening: readonly number[]): RankedDraft | undefined {
    const draft = new RankedDraft(this.vocabulary, profile);
    draft.bar(this.feed.slice(this.model.template.before.length));
    return draft.extend(opening) ? draft : undefined;
  }
}
