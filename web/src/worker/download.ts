/** A model's file, piece by piece: from the browser's cache or the site, and checked either way. */

import { createSHA256, type IHasher } from "hash-wasm";
import { StegaError } from "../core/errors";
import { inviteCollector, release } from "../core/model/garbage";
import { at } from "../core/sequences";
import { type Listing, openShelf, pieceAddress } from "./shelf";

/** The waits before each try at a piece, in milliseconds. */
const TRIES = [0, 300, 1500];
/** A request that is silent for this long has hung. A slow one may take any time. */
const PATIENCE = 20_000;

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

  /** Puts every piece on the shelf, and says whether the browser kept them. */
  async toShelf(): Promise<boolean> {
    const pieces = this.pieces();
    while (this.kept && !(await pieces.next()).done);
    return this.kept;
  }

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
      inviteCollector();
    }
  }

  /** Only a piece that fits is kept, so a host's maintenance page never passes for one. */
  private async fetched(
    shelf: Cache | undefined,
    address: string,
    fits: (piece: Uint8Array) => boolean,
  ): Promise<Piece> {
    let piece: Piece | undefined;
    await shelf?.delete(address).catch(() => false);
    for (const wait of TRIES) {
      await new Promise((resolve) => setTimeout(resolve, wait));
      piece = await fetchPiece(address, this.signal).catch(() => undefined);
      this.signal.throwIfAborted();
      if (piece && fits(piece)) {
        if (this.kept)
          await shelf?.put(address, new Response(piece)).catch(() => (this.kept = false));
        return piece;
      }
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

async function fetchPiece(address: string, cancel: AbortSignal): Promise<Piece | undefined> {
  cancel.throwIfAborted();
  const request = new AbortController();
  const abort = () => request.abort();
  let timer = setTimeout(abort, PATIENCE);
  const watch = new TransformStream<Piece, Piece>({
    transform(chunk, onward) {
      clearTimeout(timer);
      timer = setTimeout(abort, PATIENCE);
      onward.enqueue(chunk);
    },
  });
  cancel.addEventListener("abort", abort);
  try {
    // The HTTP cache would hold the model a second time, and give a damaged piece again.
    const response = await fetch(address, { signal: request.signal, cache: "no-store" });
    if (!response.ok || response.headers.get("Content-Type")?.includes("html")) return undefined;
    return new Uint8Array(await new Response(response.body?.pipeThrough(watch)).arrayBuffer());
  } finally {
    clearTimeout(timer);
    cancel.removeEventListener("abort", abort);
  }
}
