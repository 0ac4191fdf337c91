/** Arithmetic coding on exact integers, which grow as needed: no underflow, and no carry. */

import { bytesToNumberBE, numberToBytesBE } from "@noble/curves/utils.js";
import { at, bisect } from "../sequences";

const PRECISION = 64;

/** A message counts as settled when this few remain. Its tag then picks it out. */
const MAX_CANDIDATES = 8n;

/** Running totals of a table's weights, from 0 up. All are far under 2^53. */
export type Bounds = ArrayLike<number>;

export function boundsOf(weights: ArrayLike<number>): Bounds {
  const bounds = new Float64Array(weights.length + 1);
  for (let i = 0, total = 0; i < weights.length; i++) bounds[i + 1] = total += weights[i] ?? 0;
  return bounds;
}

export function bitLength(positive: bigint): number {
  const digits = positive.toString(16);
  return 4 * digits.length + 28 - Math.clz32(parseInt(digits.charAt(0), 16));
}

const bytesOf = (number: bigint, size: number): Uint8Array =>
  size ? numberToBytesBE(number, size) : new Uint8Array();

/** [low, low + width) / 2^bits. The width has at least PRECISION + 1 bits. */
export class Interval {
  constructor(
    readonly low = 0n,
    readonly width = 1n << BigInt(PRECISION),
    readonly bits = PRECISION,
  ) {}

  /** The bits that the choices so far carry, to within one. */
  get carried(): number {
    return this.bits + 1 - bitLength(this.width);
  }

  narrow(bounds: Bounds, index: number): Interval {
    const edge = (i: number) => (this.width * BigInt(at(bounds, i))) / BigInt(at(bounds, -1));
    const start = edge(index);
    const width = edge(index + 1) - start;
    const shift = Math.max(0, PRECISION + 1 - bitLength(width));
    const by = BigInt(shift);
    return new Interval((this.low + start) << by, width << by, this.bits + shift);
  }

  settles(size: number): boolean {
    const [first, last] = this.span(size);
    return last - first < MAX_CANDIDATES;
  }

  /** The messages of `size` bytes that some point of a settled interval starts with. */
  messages(size: number): Uint8Array[] {
    const [first, last] = this.span(size);
    const length = Number(last - first) + 1;
    return Array.from({ length }, (_, i) => bytesOf(first + BigInt(i), size));
  }

  /** The fewest bytes that, followed by zeros, lie in the interval. */
  shortestBytes(): Uint8Array {
    const size = Math.floor((this.bits - bitLength(this.width)) / 8) + 1;
    const bytes = bytesOf(-(-this.low >> BigInt(this.bits - 8 * size)), size);
    return bytes.subarray(0, bytes.findLastIndex(Boolean) + 1);
  }

  private span(size: number): [first: bigint, last: bigint] {
    const [length, bits] = [BigInt(8 * size), BigInt(this.bits)];
    return [(this.low << length) >> bits, (((this.low + this.width) << length) - 1n) >> bits];
  }
}

/** A binary fraction that chooses from tables: a message, and then the bytes that `more` gives. */
export class Point {
  interval = new Interval();
  private value: bigint;
  private bits: number;

  constructor(
    message: Uint8Array,
    private readonly more: (size: number) => Uint8Array,
  ) {
    this.value = bytesToNumberBE(message);
    this.bits = 8 * message.length;
  }

  choose(bounds: Bounds): number {
    const { low, width, bits } = this.interval;
    if (bits > this.bits) {
      const size = Math.ceil((bits - this.bits) / 8);
      this.value = (this.value << BigInt(8 * size)) | bytesToNumberBE(this.more(size));
      this.bits += 8 * size;
    }
    const offset = (this.value >> BigInt(this.bits - bits)) - low;
    const target = Number(((offset + 1n) * BigInt(at(bounds, -1)) - 1n) / width);
    const index = bisect(bounds.length, (i) => at(bounds, i) > target) - 1;
    this.interval = this.interval.narrow(bounds, index);
    return index;
  }
}
