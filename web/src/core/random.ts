/** Every draw comes from the platform's cryptographic generator. */

import { at } from "./sequences";

export const randomBytes = (size: number): Uint8Array =>
  crypto.getRandomValues(new Uint8Array(size));

/** In [0, 1), with 53 bits. */
function uniform(): number {
  return Number(at(crypto.getRandomValues(new BigUint64Array(1)), 0) >> 11n) / 2 ** 53;
}

export const choice = <T>(items: ArrayLike<T>): T =>
  at(items, Math.floor(uniform() * items.length));

/** An index, in proportion to its weight. */
export function sample(weights: readonly number[]): number {
  let rest = uniform() * weights.reduce((total, weight) => total + weight);
  const index = weights.findIndex((weight) => (rest -= weight) < 0);
  return index < 0 ? 0 : index; // Rounding can leave a remainder.
}
