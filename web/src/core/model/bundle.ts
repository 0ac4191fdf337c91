/** A model's file: three lines, and then its arrays' bytes. */

import { textOf } from "../bytes";
import { StegaError } from "../errors";

export interface Shape {
  hidden: number;
  inner: number;
  heads: number;
  kv_heads: number;
  head_size: number;
  layers: number;
  vocabulary: number;
  epsilon: number;
}

/** The tokens that the chat template puts around a user's message, and after a turn, if any. */
export interface Template {
  before: number[];
  after: number[];
  end: number;
}

export interface Header {
  arrays: [name: string, type: "|i1" | "<f4", shape: number[]][];
  shape: Shape;
  template: Template;
}

const FORMAT = "stega-bot model 1";

/** Reads a file that comes in pieces, and holds only one. */
export class BundleReader {
  private piece: Uint8Array = new Uint8Array();

  constructor(private readonly pieces: AsyncIterator<Uint8Array> | Iterator<Uint8Array>) {}

  async header(): Promise<{ header: Header; tokenizer: string }> {
    if ((await this.line()) !== FORMAT) throw new StegaError("UnsupportedModel");
    return { header: JSON.parse(await this.line()) as Header, tokenizer: await this.line() };
  }

  async readInto(target: Uint8Array): Promise<void> {
    for (let at = 0; at < target.length;) {
      if (!this.piece.length) await this.advance();
      const part = this.take(target.length - at);
      target.set(part, at);
      at += part.length;
    }
  }

  private async line(): Promise<string> {
    for (let line = ""; ;) {
      const end = this.piece.indexOf(10) + 1;
      line += textOf(this.take(end || Infinity)); // The lines are ASCII.
      if (end) return line.slice(0, -1);
      await this.advance();
    }
  }

  private take(most: number): Uint8Array {
    const part = this.piece.subarray(0, most);
    this.piece = this.piece.subarray(part.length);
    return part;
  }

  private async advance(): Promise<void> {
    const next = await this.pieces.next();
    if (next.done) throw new StegaError("ModelDamaged");
    this.piece = next.value;
  }
}
