/** How format 1 undoes what copying does. */

import { lengthOf } from "../../sequences";
import { clean as cleanListed, partSentences } from "../../story/folding";

/** One character at a time, because NFKC is quadratic on a run of marks. */
function plain(char: string): string {
  const simple = char.normalize("NFKC");
  return lengthOf(simple) === 1 || /^[A-Za-z.]{2,3}$/.test(simple) ? simple : char;
}

/** It goes further than the later formats' does, by the platform's Unicode tables. */
export const clean = (text: string): string =>
  cleanListed(text)
    .replace(/[\p{Cf}\p{Mn}]/gu, "")
    .replace(/\P{ASCII}/gu, plain);

export function straighten(cleaned: string): string {
  // A line may have been wrapped at a hyphen, and no story starts with a quotation mark.
  const line = cleaned.replace(/[\n\r]/g, " ").replaceAll("- ", "-");
  const bare = /^["']/.test(line) ? line.replace(/^["' ]+|(?<!["' ])["' ]+$/g, "") : line;
  return partSentences(bare, "A-Za-z");
}
