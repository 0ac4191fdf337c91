/** The named ways to trade a story's length against how well it reads. */

import data, { type Profile } from "built/data.json";

export type { Profile };

export const { DEFAULT, OTHER_LANGUAGES, FIRST_TOKEN, CALM, VARIED } = data.profiles;

const GAIN = 1 / 96;
const SWING = 0.375;

/** Warmer while the story lags behind its rate, and cooler while it is ahead. */
export function temperatureAfter(profile: Profile, words: number, bits: number): number {
  if (profile.bits_per_word === null) return profile.temperature;
  const lag = (profile.bits_per_word * words - bits) * GAIN;
  return profile.temperature + Math.min(Math.max(lag, -SWING), SWING);
}
