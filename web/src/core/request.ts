/** What a user asks to have written, checked before any model work. */

import data from "built/data.json";
import { utf8 } from "./bytes";
import { StegaError } from "./errors";
import { checkSecretSize, MAX_BEGIN_CHARS, OPENING_SENTENCES } from "./limits";
import { at, lengthOf } from "./sequences";
import { LETTER } from "./story/characters";
import { clean, fold, straighten } from "./story/paste";
import { DEFAULT, OTHER_LANGUAGES } from "./story/profiles";
import { advance, endsSentence, type State } from "./story/scripts";
import type { Manner } from "./story/writer";

/** The user's own first words: as the story shows them, and as a reader's fold leaves them. */
export interface Begin {
  typed: string;
  coded: string;
}

export const NO_BEGIN: Begin = { typed: "", coded: "" };

export interface Request extends Manner {
  secret: Uint8Array;
  begin: Begin;
}

const REWRITTEN = /--|<<|>>|<3|[:;]-?[()DP]|[\\│┃\p{Cc}]|&#?\w+;/u;

export function requestFor(
  secret: Uint8Array,
  { style = "story", language = "en", begin = "" } = {},
): Request {
  checkSecretSize(secret.length);
  const spoken = data.languages[language];
  const form = spoken?.styles[style];
  if (!form) throw new RangeError("there is no such language or style");
  const profile = language === "en" ? DEFAULT : OTHER_LANGUAGES;
  return { secret, profile, style: form, language: spoken, begin: beginOf(begin) };
}

function beginOf(text: string): Begin {
  const refusal = (cause: string) => new StegaError("InvalidBegin", { cause });
  const typed = text
    .split(/\p{White_Space}/u)
    .filter(Boolean)
    .join(" ");
  if (!typed) return NO_BEGIN;
  if (lengthOf(typed) > MAX_BEGIN_CHARS || lengthOf(fold(typed)) > MAX_BEGIN_CHARS)
    throw refusal("long");
  const cleaned = clean(typed);
  const letter = cleaned.search(LETTER);
  if (letter < 0) throw refusal("characters");
  const start = letter - +/["(]/.test(cleaned.charAt(letter - 1));
  const coded = straighten(cleaned.slice(start));
  const chars = Array.from(coded);
  let state: State | undefined = { place: "space" };
  let sentences = 0;
  for (const [index, char] of chars.entries()) {
    state &&= advance(state, utf8(char));
    const word = at(
      chars
        .slice(0, index + 1)
        .join("")
        .split(" "),
      -1,
    );
    const following = chars[index + 1];
    if (!following || (endsSentence(state, word) && !".!?".includes(following))) sentences++;
  }
  if (
    !state ||
    state.place === "joint" ||
    REWRITTEN.test(typed) ||
    /\p{C}/u.test(typed.slice(0, start))
  ) {
    throw refusal("characters");
  }
  if (sentences > OPENING_SENTENCES) throw refusal("long");
  return { typed, coded };
}
