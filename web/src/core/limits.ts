/** The stated limits, and the checks that refuse a request before any model work. */

import data from "built/data.json";
import { StegaError } from "./errors";

export const {
  MAX_SECRET_BYTES,
  MAX_BEGIN_CHARS,
  MAX_TEXT_CHARS,
  MAX_STORY_CHARS,
  MAX_STORY_TOKENS,
  MAX_CONTACTS,
  MAX_NAME_CHARS,
  MAX_CARD_CHARS,
  MAX_BOOK_BYTES,
} = data.limits;

export function checkSecretSize(bytes: number): void {
  if (!bytes) throw new StegaError("EmptySecret");
  if (bytes > MAX_SECRET_BYTES) throw new StegaError("SecretTooLarge");
}

export function checkText(text: string): void {
  if (text.length > MAX_TEXT_CHARS) throw new StegaError("TextTooLarge");
}
