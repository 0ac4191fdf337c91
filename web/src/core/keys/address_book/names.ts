/** What a name may be, and which look alike, after the skeletons of Unicode's UTS #39 and with its data. */

import { LOOK_ALIKES, UNSEEN } from "built/lists.json";
import { StegaError } from "../../errors";
import { distinct, lengthOf } from "../../sequences";
import { pattern } from "../../story/characters";

/** Characters that would steer a terminal, or turn the text around them. */
export const UNSHOWABLE = /[\p{Cc}\p{Cs}\u2028-\u202e\u2066-\u2069]/u;

export const singleSpaced = (text: string): string =>
  text
    .split(/\p{White_Space}/u)
    .filter(Boolean)
    .join(" ");

export function cleanName(given: string, limit: number): string {
  const name = singleSpaced(given.slice(0, 16 * limit)).normalize("NFC");
  if (!name || lengthOf(name) > limit || UNSHOWABLE.test(name)) throw new StegaError("InvalidName");
  return name;
}

/** Python's `casefold`. The way through capitals would give a dotless i its dot. */
const caseless = (text: string): string =>
  text
    .normalize("NFKD")
    .replace(/[^\u0131]/gu, (char) => char.toLowerCase().toUpperCase().toLowerCase())
    .normalize("NFKD");

const plain = (text: string): string =>
  Array.from(text, (char) => LOOK_ALIKES[char] ?? char)
    .join("")
    .normalize("NFKD");

/**
 * Two names look alike if they share one. It is empty for a name that shows nothing.
 * There are two, because Cyrillic's capital ve passes for B, and its small one is no b.
 */
export function skeletons(name: string): string[] {
  const visible = name.replace(new RegExp(`[${pattern(UNSEEN)}]`, "gu"), "").normalize("NFD");
  const found = [plain(caseless(visible)), caseless(plain(visible))];
  return distinct(found.map((text) => text.replace(/\s+/gu, " ").trim())).filter(Boolean);
}
