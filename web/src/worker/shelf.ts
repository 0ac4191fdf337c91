/** The models that the site offers, and the pieces of them that this browser has kept. */

/** An entry of the site's models.json. */
export interface Listing {
  name: string;
  fingerprint: string;
  bytes: number;
  languages: string[];
  /** For each piece, the SHA-256 of the file up to its end. So the last is the fingerprint. */
  pieces: string[];
}

export const MODEL_CACHE = "tales-models";

export const pieceAddress = (site: string, model: Listing, index: number): string =>
  new URL(`models/${model.fingerprint.slice(0, 16)}/${String(index)}.bin`, site).href;

/** None where the browser has no Cache Storage, or refuses it. */
export async function openShelf(): Promise<Cache | undefined> {
  try {
    return await caches.open(MODEL_CACHE);
  } catch {
    return undefined;
  }
}
