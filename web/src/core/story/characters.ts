/** The ranges of characters that the format lists. Browsers' Unicode tables differ: none is asked. */

import data from "built/data.json";

export const { LETTERS, UNSPACED_LETTERS, PICTURES, LINE_BREAKS } = data.characters;

/** Reads code points as the format's page writes them: `00C0-00D6 00F8`. */
export function listed(ranges: string): [first: number, last: number][] {
  return ranges.split(" ").map((item) => {
    const [first = "", last = first] = item.split("-");
    return [parseInt(first, 16), parseInt(last, 16)];
  });
}

/** The inside of a regular expression's brackets, for the `u` flag. */
export const pattern = (ranges: string): string =>
  ranges.replace(/[0-9A-F]+/g, "\\u{$&}").replaceAll(" ", "");

/** Replaces each character that the table has. */
function translator(table: Record<string, string>): (text: string) => string {
  const codes = Object.keys(table).map((char) => `\\u{${char.charCodeAt(0).toString(16)}}`);
  const known = new RegExp(`[${codes.join("")}]`, "gu");
  return (text) => text.replace(known, (char) => table[char] ?? char);
}

/** From what keyboards and apps put in a text to what was meant. */
export const untyped = translator(data.characters.TYPED);

export const withoutTyped = translator(
  Object.fromEntries(Object.keys(data.characters.TYPED).map((char) => [char, ""])),
);

export const lower = translator(data.characters.LOWER);

export const LINE_BREAK = new RegExp(`[${pattern(LINE_BREAKS)}]`, "gu");

export const LETTER = new RegExp(`[0-9A-Za-z${pattern(`${LETTERS} ${UNSPACED_LETTERS}`)}]`, "u");
