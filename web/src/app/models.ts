/** Which model a job takes. To a user, a model is a "writer". */

import { computed } from "@preact/signals";
import { type Card, cardOf } from "../core/keys/address_book/cards";
import { distinct, sortedBy } from "../core/sequences";
import type { Listing } from "../worker/shelf";
import { download, downloadOf, isAwaited, isKept, listings, pause } from "./downloads";
import { book, choices, choose } from "./storage";
import { t } from "./words";

export {
  download,
  downloadOf,
  downloads,
  isKept,
  listing,
  listings,
  pause,
  remove,
  startModels,
  unkept,
} from "./downloads";

/** A card or a room. */
interface NamesModel {
  /** The start of a fingerprint. */
  model: string;
}

/** The default model of formats 1 and 2. */
export const OLDER = "SmolLM2-360M-Instruct";

/** In gigabytes, as a browser reports it. */
const LITTLE_MEMORY = 2;

/** iOS reports no figure, and is said to end a page that holds a few hundred megabytes. */
const hasLittleMemory =
  navigator.userAgent.includes("iPhone") ||
  ("deviceMemory" in navigator && Number(navigator.deviceMemory) <= LITTLE_MEMORY);

export const smallest = computed(() => sortedBy(listings.value, (model) => model.bytes)[0]);

export const chosen = computed(() => {
  const own = listings.value.find((model) => model.fingerprint === choices.value.model);
  return own ?? (hasLittleMemory ? smallest.value : listings.value[0]);
});

/** The codes of those that some model of this site writes. */
export const languages = computed(() =>
  distinct(listings.value.flatMap((model) => model.languages)),
);

/** The last choice's download gives way to this one's, unless a job is waiting for it. */
export function chooseModel(model: Listing): void {
  const last = chosen.value;
  choose({ model: model.fingerprint });
  if (!last || last === chosen.value || downloadOf(last)?.stage !== "downloading") return;
  if (!isAwaited(last)) void pause(last);
  download(model);
}

export const ownCard = computed(
  () => book.value && chosen.value && cardOf(book.value.identity, chosen.value.fingerprint),
);

export const modelOf = (named: NamesModel): Listing | undefined =>
  listings.value.find((model) => model.fingerprint.startsWith(named.model));

const modelsOf = (named: NamesModel[]): Listing[] => named.flatMap((one) => modelOf(one) ?? []);

/** The reader's own model, unless this device was set to a much smaller one. */
export function writerFor(language: string, reader?: Card): Listing | undefined {
  const [own, theirs] = [chosen.value, reader && modelOf(reader)];
  const runs = theirs && own && (isKept(theirs) || theirs.bytes < 1.2 * own.bytes);
  const candidates = [runs ? theirs : own, own, ...listings.value];
  return candidates.find((model) => model?.languages.includes(language));
}

/** Nothing in a story names its model, so each that is here is tried. */
export function readers(...named: NamesModel[]): Listing[] {
  const likeliest = [...modelsOf(named), ...(chosen.value ? [chosen.value] : [])];
  const here = distinct([...likeliest, ...listings.value]).filter(isKept);
  return here.length ? here : likeliest.slice(0, 1);
}

/** The models that might open what is left of a paste, the likeliest first. */
export function untried(
  { unread, tried }: { unread: unknown[]; tried: Listing[] },
  ...named: NamesModel[]
): Listing[] {
  if (!unread.length) return [];
  const older = listings.value.filter(({ name }) => name === OLDER);
  return distinct([...modelsOf(named), ...older, ...listings.value]).filter(
    (model) => !tried.some(({ fingerprint }) => fingerprint === model.fingerprint),
  );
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
