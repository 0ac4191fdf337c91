/** Puts a message into a run of choices, and takes it out again. */

import { randomBytes } from "../random";
import { at, bisect } from "../sequences";
import { boundsOf, Interval, Point } from "./interval";
import { fixedLength, variableLength } from "./trees";

/** From a table's weights to the shares of its first candidates. Trees need the largest first. */
export type Coder = (weights: ArrayLike<number>) => ArrayLike<number>;

export const CODERS = {
  Arithmetic: (weights) => weights,
  FixedLength: fixedLength,
  VariableLength: variableLength,
} satisfies Record<string, Coder>;

/** Random bits follow the message. Zeros would skew the last choices. */
export class Embedder {
  private readonly point: Point;

  constructor(
    private readonly coder: Coder,
    private readonly message: Uint8Array,
  ) {
    this.point = new Point(message, randomBytes);
  }

  get done(): boolean {
    return this.point.interval.settles(this.message.length);
  }

  get fraction(): number {
    return Math.min(this.point.interval.carried / (8 * this.message.length), 1);
  }

  choose(weights: ArrayLike<number>): number {
    return this.point.choose(boundsOf(this.coder(weights)));
  }
}

export class Extractor {
  private readonly intervals = [new Interval()];

  constructor(private readonly coder: Coder) {}

  get choices(): number {
    return this.intervals.length - 1;
  }

  get bits(): number {
    return at(this.intervals, -1).carried;
  }

  /** Records a choice, unless no message could have made it. */
  follow(weights: ArrayLike<number>, index: number): boolean {
    const shares = this.coder(weights);
    if (index >= shares.length) return false;
    this.intervals.push(at(this.intervals, -1).narrow(boundsOf(shares), index));
    return true;
  }

  /** Whether the choices so far settle a message of `size` bytes. */
  holds(size: number): boolean {
    return at(this.intervals, -1).settles(size);
  }

  /** How many choices it took. Later ones may be anything. */
  choicesFor(size: number): number {
    return bisect(this.intervals.length, (i) => at(this.intervals, i).settles(size));
  }

  /** The few messages of `size` bytes that may be the embedded one. */
  messages(size: number): Uint8Array[] {
    return this.holds(size) ? at(this.intervals, this.choicesFor(size)).messages(size) : [];
  }
}
