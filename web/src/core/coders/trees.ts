/** Fixed-length and variable-length coding: a leaf at depth d has a share of 2^-d. */

import { at } from "../sequences";

/** A balanced tree over as many candidates as fill one. */
export const fixedLength = (weights: ArrayLike<number>): number[] =>
  new Array<number>(2 ** (31 - Math.clz32(weights.length))).fill(1);

/** A tree's weight, and then its leaves' depths in order. Comparing them all breaks every tie. */
type Tree = [weight: number, ...depths: number[]];

function compare(a: Tree, b: Tree): number {
  const first = a.findIndex((number, i) => number !== b[i]);
  return first < 0 ? a.length - b.length : at(a, first) - (b[first] ?? -1);
}

/** A canonical Huffman tree. */
export function variableLength(weights: ArrayLike<number>): number[] {
  const forest = Array.from(weights, (weight): Tree => [weight, 0]);
  while (forest.length > 1) {
    const pair = forest.sort(compare).splice(0, 2);
    const depths = pair.flatMap(([, ...leaves]) => leaves.map((depth) => depth + 1));
    forest.push([at(pair, 0)[0] + at(pair, 1)[0], ...depths.sort((a, b) => a - b)]);
  }
  const [, ...depths] = at(forest, 0);
  return depths.map((depth) => 2 ** (at(depths, -1) - depth));
}
