/** One sequence of tokens and its cache. Only what differs from the last sequence is computed. */

import { sum } from "../sequences";
import type { Backend } from "./backend";
import { release } from "./garbage";

/** The most that a pass takes. It bounds memory, and the wait for a Cancel. */
export const PASS_TOKENS = 32;

/** A pass reads every weight, which takes about as long as this many more tokens. */
const PASS_COST = 3;

/** In bytes of cache. It holds two languages' voices, or one's with all else that a reader needs. */
const KEPT_PREFIXES = 40 << 20;

export class Engine {
  /** The work so far, in tokens. */
  spent = 0;

  /** Awaited before each pass. Throwing cancels the job. */
  beforePass: () => Promise<void> | void = () => undefined;

  /** It is the last block in memory, so it grows in place. */
  private readonly cache: number;
  private held: readonly number[] = [];
  /** What follows each of the last of those, until the next pass overwrites it. */
  private last: Float32Array[] = [];
  /** The prefix that `held` starts with. */
  private prefix: readonly number[] = [];
  /** Copies of the cache after each other prefix, the stalest first. */
  private readonly prefixes = new Map<string, Uint8Array<ArrayBuffer>>();

  constructor(readonly backend: Backend) {
    this.cache = backend.allocate(0);
  }

  /**
   * What follows each of the last `rows` tokens, at most PASS_TOKENS. It lasts until the next call.
   *
   * The first `fixed` tokens are a prefix that is worth keeping, and don't count as spent.
   */
  async logits(tokens: readonly number[], rows = 1, fixed = 0): Promise<Float32Array[]> {
    const prefix = tokens.slice(0, fixed);
    if (this.shared(prefix, fixed) < fixed) await this.recall(prefix);
    this.spent += PASS_COST + tokens.length - this.shared(tokens, tokens.length - rows);
    return this.computed(tokens, rows) ?? this.feed(tokens, rows);
  }

  /** A writer unpacks what it has just packed, and the last pass has all the rows for that. */
  private computed(tokens: readonly number[], rows: number): Float32Array[] | undefined {
    const end = this.last.length - (this.held.length - tokens.length);
    if (end < rows || this.shared(tokens, tokens.length) < tokens.length) return undefined;
    return this.last.slice(end - rows, end);
  }

  /** How many of these tokens the cache holds. */
  private shared(tokens: readonly number[], most: number): number {
    let count = 0;
    while (count < most && tokens[count] === this.held[count]) count++;
    return count;
  }

  private async recall(prefix: readonly number[]): Promise<void> {
    const kept = this.prefixes.get(prefix.join());
    if (kept) {
      this.prefixes.delete(prefix.join());
      this.truncate(0);
      this.resize(prefix.length).set(kept);
      release(kept);
      this.held = prefix;
    } else {
      await this.feed(prefix, 0);
      this.keepPrefix();
    }
    this.prefix = prefix;
  }

  /** Before the cache is written from `length` on. */
  private truncate(length: number): void {
    if (length < this.prefix.length) this.keepPrefix();
    this.held = this.held.slice(0, length);
    this.last = [];
  }

  /** Copies the prefix out of the cache. Until then it takes no memory of its own. */
  private keepPrefix(): void {
    if (!this.prefix.length) return;
    const copy = this.backend.bytes(this.cache, this.backend.cacheBytes(this.prefix.length));
    this.prefixes.set(this.prefix.join(), copy.slice());
    this.prefix = [];
    let size = sum(Array.from(this.prefixes.values(), ({ length }) => length));
    for (const [name, stale] of this.prefixes) {
      if (size <= KEPT_PREFIXES) break;
      this.prefixes.delete(name);
      size -= stale.length;
      release(stale);
    }
  }

  private async feed(tokens: readonly number[], rows: number): Promise<Float32Array[]> {
    const wanted = tokens.length - rows;
    for (let position = this.shared(tokens, wanted); ;) {
      await this.beforePass();
      const last = tokens.length - position <= PASS_TOKENS;
      const end = last ? tokens.length : Math.min(position + PASS_TOKENS, wanted);
      this.truncate(position);
      this.resize(end);
      const logits = this.backend.forward([
        { cache: this.cache, position, tokens: tokens.slice(position, end), rows: last ? rows : 0 },
      ]);
      this.held = tokens.slice(0, end);
      if (last) return (this.last = logits);
      position = end;
    }
  }

  /** A shorter sequence's cache is the start of a longer one's. */
  private resize(length: number): Uint8Array {
    const size = this.backend.cacheBytes(length);
    this.backend.free(this.cache);
    this.backend.allocate(size);
    return this.backend.bytes(this.cache, size);
  }
}
