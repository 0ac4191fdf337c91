/** The models that the site offers, and what this browser has kept of them. */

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
/** How long the list of models may take, in milliseconds. */
const PATIENCE = 20_000;

const folderOf = (site: string, model: Listing): string =>
  new URL(`models/${model.fingerprint.slice(0, 16)}/`, site).href;

export const pieceAddress = (site: string, model: Listing, index: number): string =>
  `${folderOf(site, model)}${String(index)}.bin`;

/** An empty entry here says that the model's download should go on. */
export const wishAddress = (site: string, model: Listing): string =>
  `${folderOf(site, model)}wanted`;

const listAddress = (site: string): string => new URL("models.json", site).href;

/** None where the browser has no Cache Storage, or refuses it. */
export async function openShelf(): Promise<Cache | undefined> {
  try {
    return await caches.open(MODEL_CACHE);
  } catch {
    return undefined;
  }
}

export async function addressesOn(shelf: Cache | undefined): Promise<Set<string>> {
  const requests = await shelf?.keys().catch(() => []);
  return new Set(requests?.map((request) => request.url));
}

/** The share of a model's pieces that are among these addresses. */
export const shareIn = (addresses: ReadonlySet<string>, site: string, model: Listing): number =>
  model.pieces.filter((_, index) => addresses.has(pieceAddress(site, model, index))).length /
  model.pieces.length;

/** It throws for anything else, such as a host's maintenance page. */
async function listingsIn(response: Response | undefined): Promise<Listing[]> {
  const list = (response?.ok && (await response.json())) as Listing[];
  const isListing = ({ fingerprint, pieces }: Listing) => fingerprint.length && pieces.length;
  if (!list.length || !list.every(isListing)) throw new TypeError("this is no list of models");
  return list;
}

/** From the shelf, or else from the cache of an earlier release's service worker. */
export async function keptListings(site: string): Promise<Listing[]> {
  try {
    const own = await caches.match(listAddress(site), { cacheName: MODEL_CACHE });
    return await listingsIn(own ?? (await caches.match(listAddress(site))));
  } catch {
    return [];
  }
}

export async function fetchListings(site: string): Promise<Listing[]> {
  const signal = AbortSignal.timeout(PATIENCE);
  return listingsIn(await fetch(listAddress(site), { signal, cache: "no-cache" }));
}

/**
 * Keeps the site's list, and gives it with the models that the site has dropped but that are whole
 * here, since they still read their stories. What is left of other dropped models is deleted.
 */
export async function keepListings(site: string, offered: Listing[]): Promise<Listing[]> {
  const shelf = await openShelf();
  const addresses = await addressesOn(shelf);
  const dropped = (await keptListings(site)).filter(
    (model) => !offered.some(({ fingerprint }) => fingerprint === model.fingerprint),
  );
  const list = [...offered];
  for (const model of dropped) {
    if (shareIn(addresses, site, model) === 1) list.push(model);
    else await discard(site, model);
  }
  await shelf?.put(listAddress(site), new Response(JSON.stringify(list))).catch(() => undefined);
  return list;
}

export async function discard(site: string, model: Listing): Promise<void> {
  const shelf = await openShelf();
  await shelf?.delete(wishAddress(site, model));
  for (const index of model.pieces.keys()) await shelf?.delete(pieceAddress(site, model, index));
}
