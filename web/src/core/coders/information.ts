/** Surprisal without the platform's logarithm, so that every machine agrees. */

import { at, sum } from "../sequences";
import { bitLength } from "./interval";

const lg = (number: number): number => bitLength(BigInt(number) ** 256n);

/** The bits that a choice carries, as a multiple of 1/256: sums of these are exact. */
export const surprisal = (weights: ArrayLike<number>, index: number): number =>
  (lg(sum(weights)) - lg(at(weights, index))) / 256;
