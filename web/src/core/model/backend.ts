/** stega_core's C kernels, as WebAssembly. `kernels/wasm.c` is the other side. */

import kernels from "built/kernels.wasm";
import { StegaError } from "../errors";
import type { BundleReader, Header, Shape } from "./bundle";
import { inviteCollector } from "./garbage";

export const CONTEXT = 4096;
const PANEL = 32;
const SLOT_BYTES = 16;
/** In logits. A table leaves about 16 bytes of garbage for each. */
const WEIGHED_BETWEEN_COLLECTIONS = 1 << 18;

interface Kernels {
  memory: WebAssembly.Memory;
  allocate(alignment: number, size: number): number;
  free(block: number): void;
  begin(...dimensions: number[]): number;
  place_matrix(field: number, rows: number, columns: number): number;
  place_vector(field: number, bytes: number): number;
  fill(field: number, first: number, source: number, rows: number, columns: number): void;
  cache_bytes(length: number): number;
  forward(slots: number, count: number, logits: number): number;
  odds(logits: number, count: number, factor: number): void;
  [field: `field.${string}`]: ((layer: number) => number) | undefined;
}

/** Adds `tokens` to a sequence of `position` tokens, and asks for the last `rows` logits. */
export interface Step {
  cache: number;
  position: number;
  tokens: readonly number[];
  rows: number;
}

export const isSupported = (): boolean =>
  typeof WebAssembly === "object" && WebAssembly.validate(kernels);

function granted(address: number): number {
  if (!address) throw new StegaError("OutOfMemory");
  return address >>> 0;
}

export class Backend {
  /** One row of logits. While loading, one panel's rows. */
  private readonly spare: number;
  private weighed = 0;

  private constructor(
    private readonly kernels: Kernels,
    readonly shape: Shape,
  ) {
    const { hidden, inner, heads, kv_heads, head_size, layers, epsilon } = shape;
    const scale = Math.LOG2E / Math.sqrt(head_size);
    granted(kernels.begin(hidden, inner, heads, kv_heads, head_size, layers, epsilon, scale));
    const widest = Math.max(hidden, inner, heads * head_size);
    this.spare = this.allocate(Math.max(4 * shape.vocabulary, PANEL * widest));
  }

  /** Takes all its memory first, so that a device with too little is told before the download. */
  static async load(header: Header, file: BundleReader): Promise<Backend> {
    if (!isSupported()) throw new StegaError("NoSimd");
    const { instance } = await WebAssembly.instantiate(kernels);
    const backend = new Backend(instance.exports as unknown as Kernels, header.shape);
    const scales = new Map<string, number>();
    const readers = header.arrays.map((array) => backend.place(array, scales));
    for (const read of readers) await read(file);
    return backend;
  }

  get memoryBytes(): number {
    return this.kernels.memory.buffer.byteLength;
  }

  /** Memory is a stack: `free` takes back a block and all that came after it. */
  allocate(size: number): number {
    return granted(this.kernels.allocate(64, size));
  }

  free(block: number): void {
    this.kernels.free(block);
  }

  /** Like every view of the memory, it lasts until more is allocated. */
  bytes(address: number, size: number): Uint8Array {
    return new Uint8Array(this.kernels.memory.buffer, address, size);
  }

  cacheBytes(length: number): number {
    return this.kernels.cache_bytes(length);
  }

  /** The wanted rows of logits, as views that the next pass overwrites. */
  forward(steps: readonly Step[]): Float32Array[] {
    const slots = steps.flatMap((step) => this.slotsOf(step));
    const rows = steps.reduce((sum, step) => sum + step.rows, 0);
    const width = Math.ceil(this.shape.vocabulary / PANEL) * PANEL;
    const block = this.allocate(slots.length * SLOT_BYTES + 4 * rows * width);
    const logits = block + slots.length * SLOT_BYTES;
    new Uint32Array(this.kernels.memory.buffer, block).set(slots.flat());
    const failed = this.kernels.forward(block, slots.length, logits);
    this.free(block);
    if (failed) throw new StegaError("OutOfMemory");
    const { buffer } = this.kernels.memory;
    return Array.from(
      { length: rows },
      (_, row) => new Float32Array(buffer, logits + 4 * row * width, this.shape.vocabulary),
    );
  }

  /** The softmax as integers from 1 to 2^30 + 1, in a view that the next call overwrites. */
  odds(logits: ArrayLike<number>, temperature: number): Int32Array {
    if ((this.weighed += logits.length) > WEIGHED_BETWEEN_COLLECTIONS) {
      this.weighed = 0;
      inviteCollector();
    }
    const { buffer } = this.kernels.memory;
    new Float32Array(buffer, this.spare, logits.length).set(logits);
    this.kernels.odds(this.spare, logits.length, Math.LOG2E / temperature);
    return new Int32Array(buffer, this.spare, logits.length);
  }

  /** The kernels index memory by these numbers, so nothing unchecked may reach them. */
  private slotsOf({ cache, position, tokens, rows }: Step): number[][] {
    const known = tokens.every((token) => token >= 0 && token < this.shape.vocabulary);
    if (!known || rows > tokens.length || position + tokens.length > CONTEXT) {
      throw new RangeError("the step is outside the model's context or vocabulary");
    }
    return tokens.map((token, i) => [cache, token, position + i, +(i >= tokens.length - rows)]);
  }

  private place(
    [name, type, shape]: Header["arrays"][number],
    scales: Map<string, number>,
  ): (file: BundleReader) => Promise<void> {
    if (type === "<f4") {
      const size = shape.reduce((product, length) => product * length, 4);
      const address =
        scales.get(name) ?? granted(this.kernels.place_vector(this.field(name), size));
      return (file) => file.readInto(this.bytes(address, size));
    }
    const [rows = 0, columns = 0] = shape;
    const field = this.field(name);
    scales.set(`${name}.scales`, granted(this.kernels.place_matrix(field, rows, columns)));
    return async (file) => {
      for (let first = 0; first < rows; first += PANEL) {
        const count = Math.min(PANEL, rows - first);
        await file.readInto(this.bytes(this.spare, count * columns));
        this.kernels.fill(field, first, this.spare, count, columns);
      }
    };
  }

  private field(name: string): number {
    const [, layer = "0", part] = /^(?:(\d+)\.)?(.*)$/.exec(name) ?? [];
    const field = this.kernels[`field.${part ?? ""}`];
    if (!field) throw new StegaError("UnsupportedModel");
    return field(Number(layer));
  }
}
