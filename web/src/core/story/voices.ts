/** Voices: what the model sees before a text of format 3, and how its choices are weighed. */

import data, { type Voice } from "built/data.json";

export type { Voice };

/** The likeliest comes first. */
export const voicesOf = (language: string): Voice[] => data.languages[language]?.voices ?? [];
