/** A model's file, piece by piece: from the browser's cache or the site, and checked either way. */

import { createSHA256, type IHasher } from "hash-wasm";
import { StegaError } from "../core/errors";
import { at } from "../core/sequences";
import { type Listing, openShelf, pieceAddress } from "./shelf";

/** The waits before each try at a piece, in milliseconds. */
const TRIES = [0, 300, 1500];
/** A first try at a piece that takes this long has broken. Each later try gets as much again. */
const PATIENCE = 90_000;

export interface Loading {
  stage: "loading" | "downloading";
  share: number;
}

export class Download {
  /** False once the browser has refused to keep a piece. */
  kept = true;

  constructor(
    private readonly site: string,
    private readonly model: Listing,
    private readonly signal: AbortSignal,
    private readonly report: (progress: Loading) => void,
  ) {}

  /** Each piece lasts until the next is asked for. */
  async *pieces(): AsyncGenerator<Uint8Array> {
    const { pieces, fingerprint } = this.model;
    if (pieces.at(-1) !== fingerprint) throw new StegaError("ModelDamaged");
    const [shelf, hash] = await Promise.all([openShelf(), createSHA256()]);
    this.kept = !!shelf;
    let stage: Loading["stage"] = "loading";
    for (const index of pieces.keys()) {
      this.signal.throwIfAborted();
      const address = pieceAddress(this.site, this.model, index);
      const fits = (piece: Uint8Array) => extended(hash, piece, at(pieces, index));
      let piece = await keptPiece(shelf, address);
      if (!piece || !fits(piece)) {
        this.report({ stage: (stage = "downloading"), share: index / pieces.length });
        piece = await this.fetched(shelf, address, fits);
      }
      this.report({ stage, share: (index + 1) / pieces.length });
      yield piece;
      release(piece);
    }
  }

  /** All but the last try go straight to the shelf, which spares the worker two copies. */
  private async fetched(
    shelf: Cache | undefined,
    address: string,
    fits: (piece: Uint8Array) => boolean,
  ): Promise<Piece> {
    let piece: Piece | undefined;
    for (const [tried, wait] of TRIES.entries()) {
      await new Promise((resolve) => setTimeout(resolve, wait));
      const through = this.kept && tried < TRIES.length - 1 ? shelf : undefined;
      const patience = PATIENCE * (tried + 1);
      piece = await fetchPiece(through, address, this.signal, patience).catch(() => undefined);
      if (piece && fits(piece)) {
        if (this.kept && !through)
          await shelf?.put(address, new Response(piece)).catch(() => (this.kept = false));
        return piece;
      }
      await shelf?.delete(address).catch(() => false);
      this.signal.throwIfAborted();
    }
    throw new StegaError(piece ? "ModelDamaged" : "ModelUnavailable");
  }
}

type Piece = Uint8Array<ArrayBuffer>;

/** Adds a piece to the hash, if the file so far then has this digest. */
function extended(hash: IHasher, piece: Uint8Array, digest: string): boolean {
  const before = hash.save();
  const after = hash.update(piece).save();
  const fits = hash.digest() === digest;
  hash.load(fits ? after : before);
  return fits;
}

async function keptPiece(shelf: Cache | undefined, address: string): Promise<Piece | undefined> {
  try {
    const response = await shelf?.match(address);
    return response && new Uint8Array(await response.arrayBuffer());
  } catch {
    return undefined; // It was evicted while it was read.
  }
}

async function fetchPiece(
  shelf: Cache | undefined,
  address: string,
  cancel: AbortSignal,
  patience: number,
): Promise<Piece | undefined> {
  cancel.throwIfAborted();
  const request = new AbortController();
  const abort = () => {
    request.abort();
  };
  const timer = setTimeout(abort, patience);
  cancel.addEventListener("abort", abort);
  try {
    // The HTTP cache would hold the model a second time, and give a damaged piece again.
    const response = await fetch(address, { signal: request.signal, cache: "no-store" });
    if (!response.ok) return undefined;
    if (!shelf) return new Uint8Array(await response.arrayBuffer());
    await shelf.put(address, response);
    return await keptPiece(shelf, address);
  } finally {
    clearTimeout(timer);
    cancel.removeEventListener("abort", abort);
  }
}

/** Frees memory now, by sending it nowhere. The collector would let many pieces pile up first. */
function release(piece: Piece): void {
  const { port1, port2 } = new MessageChannel();
  port2.close();
  port1.postMessage(null, [piece.buffer]);
  port1.close();
}
