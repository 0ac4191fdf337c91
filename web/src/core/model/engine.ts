/** One sequence of tokens and its cache. Only what differs from the last sequence is computed. */

import type { Backend } from "./backend";

/** The most that a pass takes. It bounds memory, and the wait for a Cancel. */
export const PASS_TOKENS = 32;

/** A pass reads every weight, which takes about as long as this many more tokens. */
const PASS_COST = 3;

export class Engine {
  /** The work so far, in tokens. */
  spent = 0;

  /** Awaited before each pass. Throwing cancels the job. */
  beforePass: () => Promise<void> | void = () => undefined;

  /** It is the last block in memory, so it grows in place. */
  private readonly cache: number;
  private held: readonly number[] = [];

  constructor(readonly backend: Backend) {
    this.cache = backend.allocate(0);
  }

  /** What follows each of the last `rows` tokens, at most PASS_TOKENS. It lasts until the next call. */
  async logits(tokens: readonly number[], rows = 1): Promise<Float32Array[]> {
    const wanted = tokens.length - rows;
    let position = 0;
    while (position < wanted && tokens[position] === this.held[position]) position++;
    this.spent += PASS_COST + tokens.length - position;
    for (;;) {
      await this.beforePass();
      const last = tokens.length - position <= PASS_TOKENS;
      const end = last ? tokens.length : Math.min(position + PASS_TOKENS, wanted);
      this.held = tokens.slice(0, position);
      this.backend.free(this.cache);
      this.backend.allocate(this.backend.cacheBytes(end));
      const logits = this.backend.forward([
        { cache: this.cache, position, tokens: tokens.slice(position, end), rows: last ? rows : 0 },
      ]);
      this.held = tokens.slice(0, end);
      if (last) return logits;
      position = end;
    }
  }

  /** What follows the last token. */
  async next(tokens: readonly number[]): Promise<Float32Array> {
    const [row] = await this.logits(tokens);
    if (!row) throw new RangeError("there are no tokens to follow");
    return row;
  }
}
