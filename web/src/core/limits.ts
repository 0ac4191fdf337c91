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
  MAX_FILE_NAME_CHARS,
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

/** A name that is safe to show and to save under: short, with no folder or control character. */
export function fileName(name: string): string {
  const last = name.split(/[/\\]/).at(-1) ?? "";
  const shown = Array.from(last.replace(/(?![ \u200c])[\p{C}\p{Z}]/gu, "_"));
  return (
    shown
      .slice(-MAX_FILE_NAME_CHARS)
      .join("")
      .replace(/^[. ]+/, "") || "_"
  );
}
