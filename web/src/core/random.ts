/** Every draw comes from the platform's cryptographic generator. */

import { at, sum } from "./sequences";

export const randomBytes = (size: number): Uint8Array =>
  crypto.getRandomValues(new Uint8Array(size));

/** In [0, 1), with 53 bits. */
function uniform(): number {
  return Number(at(crypto.getRandomValues(new BigUint64Array(1)), 0) >> 11n) / 2 ** 53;
}

export const choice = <T>(items: ArrayLike<T>): T =>
  at(items, Math.floor(uniform() * items.length));

/** An index, in proportion to its weight. */
export function sample(weights: Int32Array): number {
  let rest = Math.floor(uniform() * sum(weights));
  return weights.findIndex((weight) => (rest -= weight) < 0);
}

/** From the normal distribution around 0 with a deviation of 1, by Box and Muller's method. */
export const normal = (): number =>
  Math.sqrt(-2 * Math.log(1 - uniform())) * Math.cos(2 * Math.PI * uniform());
