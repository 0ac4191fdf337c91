/** How a user wants a text written, checked before any model work. */

import { utf8 } from "../bytes";
import { StegaError } from "../errors";
import { MAX_BEGIN_CHARS } from "../limits";
import { at, lengthOf } from "../sequences";
import { LETTER } from "./characters";
import { clean, fold, straighten } from "./folding";
import { type Voice, voicesOf } from "./voices";
import { advance, endsSentence, type State } from "./alphabet";

/** The user's own first words: as the story shows them, and as a reader's fold leaves them. */
export interface Begin {
  typed: string;
  coded: string;
}

export const NO_BEGIN: Begin = { typed: "", coded: "" };

export interface Options {
  voice: Voice;
  begin: Begin;
}

export const MAX_BEGIN_SENTENCES = 4;
const REWRITTEN = /--|<<|>>|<3|[:;]-?[()DP]|[\\│┃\p{Cc}]|&#?\w+;/u;

/** A person posts what the page writes, so by default it is a message. */
export const DEFAULT_STYLE = "message";

export function optionsOf({ style = DEFAULT_STYLE, language = "en", begin = "" } = {}): Options {
  const voice = voicesOf(language).find((one) => one.style === style);
  if (!voice) throw new RangeError("there is no such language or style");
  return { voice, begin: beginOf(begin) };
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
  let state: State | undefined = { position: "space" };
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
    state.position === "joint" ||
    REWRITTEN.test(typed) ||
    /\p{C}/u.test(typed.slice(0, start))
  ) {
    throw refusal("characters");
  }
  if (sentences > MAX_BEGIN_SENTENCES) throw refusal("long");
  return { typed, coded };
}
