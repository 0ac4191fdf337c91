/** Which model a job takes. To a user, a model is a "writer". */

import { computed, signal } from "@preact/signals";
import { type Card, cardOf } from "../core/keys/address_book/cards";
import { sortedBy } from "../core/sequences";
import { type Listing, openShelf, pieceAddress } from "../worker/shelf";
import { book, choices, erased } from "./storage";
import { t } from "./words";

export const SITE = new URL(".", location.href).href;

/** The default model of formats 1 and 2. */
export const OLDER = "SmolLM2-360M-Instruct";

/** In gigabytes, as a browser reports it. */
const LITTLE_MEMORY = 2;

export const listings = signal<Listing[]>([]);
/** The fingerprints of those that need no download. */
export const kept = signal<ReadonlySet<string>>(new Set());

export const smallest = computed(() => sortedBy(listings.value, (model) => model.bytes)[0]);

export const chosen = computed(() => {
  const weak = "deviceMemory" in navigator && Number(navigator.deviceMemory) <= LITTLE_MEMORY;
  const own = listings.value.find((model) => model.fingerprint === choices.value.model);
  return own ?? (weak ? smallest.value : listings.value[0]);
});

export const ownCard = computed(
  () => book.value && chosen.value && cardOf(book.value.identity, chosen.value.fingerprint),
);

export const isKept = (model: Listing): boolean => kept.value.has(model.fingerprint);

export const modelOf = (card: Card): Listing | undefined =>
  listings.value.find((model) => model.fingerprint.startsWith(card.model));

/** The reader's own model, unless this device was set to a much smaller one. */
export function writerFor(language: string, reader?: Card): Listing | undefined {
  const [own, theirs] = [chosen.value, reader && modelOf(reader)];
  const runs = theirs && own && (isKept(theirs) || theirs.bytes < 1.2 * own.bytes);
  const candidates = [runs ? theirs : own, own, ...listings.value];
  return candidates.find((model) => model?.languages.includes(language));
}

/** Nothing in a story names its model, so each that is here is tried. */
export function readers(): Listing[] {
  const here = sortedBy(listings.value.filter(isKept), (model) => +(model !== chosen.value));
  return here.length || !chosen.value ? here : [chosen.value];
}

export function nameOf(model: Listing): string {
  const names: Record<string, string> = {
    "SmolLM2-360M": t("Standard"),
    [OLDER]: t("Earlier"),
    "SmolLM2-135M-Instruct": t("Small"),
    "SmolLM2-1.7B-Instruct": t("Large"),
    "granite-4.0-350m": t("Multilingual"),
  };
  return names[model.name] ?? model.name;
}

export async function listModels(): Promise<void> {
  const response = await fetch("models.json");
  listings.value = (await response.json()) as Listing[];
}

async function keptPieces(): Promise<Set<string>> {
  const requests = erased.value ? [] : await (await openShelf())?.keys().catch(() => []);
  return new Set(requests?.map((request) => request.url));
}

export async function takeStock(): Promise<void> {
  const addresses = await keptPieces();
  const whole = listings.value.filter((model) =>
    model.pieces.every((_, index) => addresses.has(pieceAddress(SITE, model, index))),
  );
  kept.value = new Set(whole.map((model) => model.fingerprint));
}

export async function remove(model: Listing): Promise<void> {
  const shelf = await openShelf();
  for (const index of model.pieces.keys()) await shelf?.delete(pieceAddress(SITE, model, index));
  await takeStock();
}
