/** What the model is asked for. No reader sees it, and its lists are stega_core's. */

import data, { type Language, type Style } from "built/data.json";
import { choice } from "../../random";

/** The model chooses the first words, unless the user has. */
export function premise(style: Style, language: Language, ownWords: boolean): string {
  if (ownWords) return `${style.request}\n`;
  const subject = style.subjects.length
    ? choice(style.subjects)
    : `${choice(data.prompts.TRADES)} who ${choice(data.prompts.EVENTS)}`;
  return `${style.request} It is about ${subject}.\n${choice(style.lead_ins)}${language.space}`;
}
