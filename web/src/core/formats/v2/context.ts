/** What the model is told before a story of format 2. These words decide its bits. */

import data from "built/data.json";
import type { Model } from "../../model";
import { LETTERS, pattern, UNSPACED_LETTERS } from "../../story/characters";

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

/** The prompt's first line is the request, and the rest starts the model's answer. */
export function beginAnswer(model: Model, prompt: string): number[] {
  const [request = "", ...answer] = prompt.replace(/ $/, "").split("\n");
  const { before, after } = model.template;
  return [...before, ...model.encode(request), ...after, ...model.encode(answer.join("\n"))];
}
