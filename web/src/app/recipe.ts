/** All that decides a story. It is ready to send only while the form still asks for the same. */

import { equalBytes } from "../core/bytes";
import type { Route } from "../core/cover";
import type { Seal } from "../worker/main";
import type { Listing } from "../worker/shelf";

export interface Recipe {
  secret: Uint8Array;
  /** Of a file. */
  name?: string;
  /** For a text that hides nothing, the route whose texts it is like. */
  decoy?: Route;
  /** None if the chosen contact has been removed. */
  seal?: Seal;
  writer?: Listing;
  style: string;
  language: string;
  begin: string;
}

export interface WrittenStories {
  texts: string[];
  recipe: Recipe;
}

function sameSeal(one?: Seal, other?: Seal): boolean {
  if (!one || !other) return false;
  if ("passphrase" in one) return "passphrase" in other && one.passphrase === other.passphrase;
  return (
    "card" in other &&
    equalBytes(one.identity, other.identity) &&
    equalBytes(one.card.key, other.card.key)
  );
}

export function isStale({ recipe }: WrittenStories, wanted: Recipe): boolean {
  // By its type, this does not compile until it compares every field of a recipe.
  const unchanged: Record<keyof Recipe, boolean> = {
    secret: equalBytes(recipe.secret, wanted.secret),
    name: recipe.name === wanted.name,
    decoy: recipe.decoy === wanted.decoy,
    seal: !!recipe.decoy || sameSeal(recipe.seal, wanted.seal),
    writer: recipe.writer?.fingerprint === wanted.writer?.fingerprint,
    style: recipe.style === wanted.style,
    language: recipe.language === wanted.language,
    begin: recipe.begin === wanted.begin,
  };
  return Object.values(unchanged).includes(false);
}
