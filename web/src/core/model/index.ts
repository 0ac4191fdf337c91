/** A language model whose logits have the same bits as stega_core's. */

import { Backend } from "./backend";
import { BundleReader, type Template } from "./bundle";
import { Engine } from "./engine";
import { prove } from "./selftest";
import { Tokenizer } from "./tokenizer";

/** What a model's file doesn't say of itself. */
export interface Pin {
  fingerprint: string;
  /** The codes of those that it writes. */
  languages: readonly string[];
}

export class Model {
  constructor(
    readonly engine: Engine,
    readonly tokenizer: Tokenizer,
    readonly template: Template,
    readonly pin: Pin,
  ) {}

  encode(text: string): number[] {
    return this.tokenizer.encode(text);
  }
}

/** Streams a model's file into the kernels' memory. The caller checks the pieces. */
export async function loadModel(pieces: AsyncIterator<Uint8Array>, pin: Pin): Promise<Model> {
  await prove();
  const file = new BundleReader(pieces);
  const { header, tokenizer } = await file.header();
  // First, so that what the tokenizer leaves behind is collected while the weights come.
  const words = new Tokenizer(tokenizer);
  return new Model(new Engine(await Backend.load(header, file)), words, header.template, pin);
}
