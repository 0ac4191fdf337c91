/** A language model whose logits have the same bits as stega_core's. */

import { StegaError } from "../errors";
import { Backend } from "./backend";
import { BundleReader, type Template } from "./bundle";
import { Engine } from "./engine";
import { prove } from "./selftest";
import { Tokenizer } from "./tokenizer";

const PAGE_BYTES = 1 << 16;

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

/** Throws unless this device can run a model whose file has this size. */
export async function checkDevice(bytes: number): Promise<void> {
  await prove();
  try {
    new WebAssembly.Memory({ initial: Math.ceil(bytes / PAGE_BYTES) });
  } catch {
    throw new StegaError("OutOfMemory");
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
