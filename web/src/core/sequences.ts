/** What arrays and strings lack. */

/** An item that must be there. */
export function at<T>(items: ArrayLike<T>, index: number): T {
  const item = items[index < 0 ? items.length + index : index];
  if (item === undefined) throw new RangeError("there is no such item");
  return item;
}

export function sum(numbers: ArrayLike<number>): number {
  let total = 0;
  for (let i = 0; i < numbers.length; i++) total += numbers[i] ?? 0;
  return total;
}

export function highest(numbers: ArrayLike<number>): number {
  let best = -Infinity;
  for (let i = 0; i < numbers.length; i++) best = Math.max(best, numbers[i] ?? best);
  return best;
}

export const range = (start: number, end: number): number[] =>
  Array.from({ length: end - start }, (_, i) => start + i);

export const distinct = <T>(items: Iterable<T>): T[] => [...new Set(items)];

/** Stable, and asks for each key once. */
export function sortedBy<T>(items: readonly T[], key: (item: T) => number): T[] {
  const keyed = items.map((item) => ({ item, key: key(item) }));
  return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
}

export const same = <T>(a: readonly T[], b: readonly T[]): boolean =>
  a.length === b.length && a.every((item, i) => item === b[i]);

/** In code points, as the format counts. */
export const lengthOf = (text: string): number => Array.from(text).length;

/** The index of the first of `count` items that passes a test, which all later ones pass too. */
export function bisect(count: number, passes: (index: number) => boolean): number {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
