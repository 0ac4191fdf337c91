/** The page's own words, from the gettext catalogues in `locales/`. */

import { computed, signal } from "@preact/signals";
import catalogues, { type Catalogue } from "built/words.json";
import { choices } from "./storage";
import { launch } from "./telegram";

type Values = Record<string, string | number>;

export const LOCALES = catalogues;

const spoken = signal(navigator.languages);
addEventListener("languagechange", () => (spoken.value = navigator.languages));

export const locale = computed(() => {
  const wishes = [choices.value.locale, launch.language, ...spoken.value];
  const codes = wishes.map((wish) => wish?.toLowerCase().split(/[-_]/)[0] ?? "");
  return codes.find((code) => Object.hasOwn(catalogues, code)) ?? "en";
});

export const catalogue = (): Catalogue | undefined => catalogues[locale.value];

function shown(value: string | number): string {
  if (typeof value === "number") return value.toLocaleString(locale.value);
  // A name in another direction would otherwise reorder the sentence around it.
  return catalogue()?.direction === "rtl" ? `\u2068${value}\u2069` : value;
}

const filled = (text: string, values: Values): string =>
  text.replace(/\{(\w+)\}/g, (_, name: string) => shown(values[name] ?? ""));

export function t(text: string, values: Values = {}): string {
  return filled(catalogue()?.messages[text]?.[0] ?? text, values);
}

/** The count is `{n}` in the text. */
export function tn(one: string, many: string, n: number, values: Values = {}): string {
  const form = catalogue()?.plurals[n < 200 ? n : 100 + (n % 100)] ?? 0;
  return filled(catalogue()?.messages[one]?.[form] ?? (n === 1 ? one : many), { n, ...values });
}

export const megabytes = (bytes: number): string =>
  t("{size} MB", { size: Math.ceil(bytes / 1e6) });

export const listOf = (items: (number | string)[]): string =>
  new Intl.ListFormat(locale.value).format(items.map(shown));

/** A room's story bears a day in UTC. */
export const dateIn = (time: number, timeZone?: "UTC"): string =>
  new Date(time).toLocaleDateString(locale.value, { dateStyle: "medium", timeZone });
