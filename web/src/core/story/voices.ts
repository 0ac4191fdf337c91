/** Voices: what the model sees before a text of format 3, and how its choices are weighed. */

import data, { type Voice } from "built/data.json";
import { utf8 } from "../bytes";
import { at, distinct } from "../sequences";

export type { Voice };

/** The likeliest comes first. */
export const voicesOf = (language: string): Voice[] => data.languages[language]?.voices ?? [];

/** A language's message voice, with other examples. They take the place of its word counts. */
export function voiceFrom(lines: readonly string[], language: string): Voice {
  const voice = at(voicesOf(language), 0);
  const examples = lines.map((line) => `- ${line}\n`).join("");
  const heading = at(voice.examples.split("\n"), 0);
  const ownBytes = distinct(utf8(examples)).filter((byte) => byte >= 0x80);
  const usual = [voice.usual, ...ownBytes.map((byte) => byte.toString(16).toUpperCase())].join(" ");
  return { ...voice, examples: `${heading}\n${examples}`, usual, first: {}, bias: {} };
}
