/** Authenticated encryption under a key of 64 bytes. The output looks random from its first bit. */

export interface Envelope {
  tagBytes: number;
  /** The contents of whichever candidate was sealed with this key and context. */
  unseal(
    key: Uint8Array,
    candidates: readonly Uint8Array[],
    context: Uint8Array,
  ): Uint8Array | undefined;
}
