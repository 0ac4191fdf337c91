/** The named ways to trade a story's length against how well it reads. */

import data, { type Profile } from "built/data.json";
import { at } from "../sequences";

export type { Profile };

/** Nothing names a story's profile, so a reader tries each. */
export const NAMED = data.profiles;

/** The one that the page writes with. */
export const DEFAULT = at(NAMED, 0);
