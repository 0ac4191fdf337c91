/** A room's own voice: messages from the chat that it hides in, which its texts then sound like. */

import data from "built/data.json";
import { utf8 } from "../../bytes";
import { StegaError } from "../../errors";
import { distinct, lengthOf, range } from "../../sequences";
import { pattern } from "../../story/characters";
import { singleSpaced, UNSHOWABLE } from "./names";

const [FEWEST_LINES, MOST_LINES] = [3, 16];
const MAX_LINE_CHARS = 200;
/** So that an invitation fits a QR code. */
const MAX_BYTES = 1200;
const MAX_COPY_CHARS = 100_000;

const { raw } = String;
const WORD = raw`[\p{L}\p{N}_]`;
const CLOCK = raw`\p{Nd}{1,2}[:：]\p{Nd}{2}(?::\p{Nd}{2})?(?: ?[AaPp]\.? ?[Mm](?!${WORD})\.?)?`;
const NAME = raw`[^\s:：<>]{1,24}(?: [^\s:：<>]{1,24}){0,2}`;
const STAMP = new RegExp(
  raw`^[\[(]?[\p{Nd}./,年月日 \-]{0,16}${CLOCK}[\p{Nd}./, \-]{0,12}[\])]? ?(?:[\-–—] )?`,
  "u",
);
/** A line with only a name and a time. A short message that ends in a time is lost with them. */
const HEADER = new RegExp(raw`^.{0,48}${CLOCK}[\])]?:?$`, "u");
const SPEAKER = new RegExp(
  raw`^(?:<${NAME}> |${NAME}(?:,? [\[(][^\])]{0,24}${CLOCK}[\])])?(?:: |：))`,
  "u",
);
const NOT_WORDS = new RegExp(raw`https?://\S+|www\.\S+|@${WORD}+|^[\[<][^\]>]*[\]>]$|^> ?`, "gu");
const LINE_END = new RegExp(`[${pattern("000A-000D 001C-001E 0085 2028-2029")}]`, "u");
/** About six English words, or nine Chinese characters. */
const QUOTED_BYTES = 28;

function plain(line: string): string {
  const shown = Array.from(line.replace(/(?!\u200c|\u200d)\p{Cf}/gu, ""));
  return singleSpaced(shown.slice(0, 2000).join("").normalize("NFC").split(UNSHOWABLE).join(" "));
}

/** As people copy them from a chat, but with no names, times, links or mentions. */
export function messagesIn(copied: string): string[] {
  if (lengthOf(copied) > MAX_COPY_CHARS) throw new StegaError("InvalidVoice", { cause: "long" });
  let lines = copied
    .split(LINE_END)
    .map(plain)
    .filter(Boolean)
    .map((line) => line.replace(STAMP, ""))
    .filter((line) => SPEAKER.test(line) || !HEADER.test(line));
  const spoken = lines.filter((line) => SPEAKER.test(line));
  // Or else the colons are the messages' own.
  if (2 * spoken.length > lines.length) lines = spoken.map((line) => line.replace(SPEAKER, ""));
  const cleaned = lines.map((line) => singleSpaced(line.replace(NOT_WORDS, " ")));
  return distinct(cleaned.filter((line) => /\p{L}/u.test(line)));
}

/** The latest that fit. */
export function chosen(messages: readonly string[]): string[] {
  const voice: string[] = [];
  let space = MAX_BYTES;
  for (const line of [...messages].reverse()) {
    const size = utf8(line).length;
    if (lengthOf(line) <= MAX_LINE_CHARS && size <= space && voice.length < MOST_LINES) {
      voice.unshift(line);
      space -= size;
    }
  }
  if (voice.length < FEWEST_LINES) throw new StegaError("InvalidVoice", { cause: "short" });
  return voice;
}

/** Whoever made an invitation may not have used this code. */
export function checkVoice(voice: readonly string[], language: string): void {
  if (!Object.keys(data.languages).includes(language)) {
    throw new StegaError("InvalidVoice", { cause: "language" });
  }
  const isUnfit = voice.some(
    (line) => !line || lengthOf(line) > MAX_LINE_CHARS || line.search(UNSHOWABLE) >= 0,
  );
  if (isUnfit || voice.length > MOST_LINES || utf8(voice.join("")).length > MAX_BYTES) {
    throw new StegaError("InvalidVoice");
  }
}

/** One character for each byte of its letters and digits. */
const letters = (words: string): string =>
  String.fromCharCode(...utf8(words.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "")));

/** Whether a text repeats a stretch of the voice, which the chat's members might recognise. */
export function quotes(voice: readonly string[], text: string): boolean {
  const written = letters(text);
  return voice.map(letters).some((line) => {
    const width = Math.min(line.length, QUOTED_BYTES);
    if (2 * width < QUOTED_BYTES) return false; // A very short line is anyone's, such as "ok".
    const starts = range(0, line.length - width + 1);
    return starts.some((start) => written.includes(line.slice(start, start + width)));
  });
}
