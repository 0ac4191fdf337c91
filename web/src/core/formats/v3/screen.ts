/** What a writer won't send. It sees only the text, so carriers and decoys fare alike. */

import data from "built/data.json";

export const LINK = new RegExp(data.screen.LINK, "iu");
/** A fact about the sender, which others in the group may know to be false. */
export const CLAIM = new RegExp(data.screen.CLAIM, "iu");

const LETTER = "[\\p{L}\\p{N}_]";
const patterns = new Map<string, RegExp>();

const escaped = (text: string): string => text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");

function unfit(language: string): RegExp {
  const lists = data.screen.LISTS[language];
  if (!lists) throw new RangeError("there is no such language");
  const words = (lists.words.match(/\S+/g) ?? []).map((word) =>
    word.split("*").map(escaped).join(`${LETTER}*`),
  );
  const whole = words.length ? [`(?<!${LETTER})(?:${words.join("|")})(?!${LETTER})`] : [];
  return new RegExp([...whole, ...lists.phrases.map(escaped)].join("|"), "u");
}

/** Whether it has a listed word for sex, violence or a slur. */
export function isUnfit(text: string, language: string): boolean {
  const pattern = patterns.get(language) ?? unfit(language);
  patterns.set(language, pattern);
  return pattern.test(text.toLowerCase().replaceAll("ё", "е"));
}
