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
  const ownBytes = distinct(utf8(examples)).map((byte) => byte.toString(16).toUpperCase());
  return { ...voice, examples, usual: [voice.usual, ...ownBytes].join(" "), first: {}, bias: {} };
}
