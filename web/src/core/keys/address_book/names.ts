/** Which names look alike, after the skeletons of Unicode's UTS #39 and with its data. */

import { LOOK_ALIKES, UNSEEN } from "built/lists.json";
import { distinct } from "../../sequences";
import { pattern } from "../../story/characters";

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
