/** What a kind of key must do. Each kind is one file: a `Recipient`, and its `KeyHolder`. */

/** Whom a story is for. */
export interface Recipient {
  noiseBytes: number;
  /** The salt that starts the story's message, and a key of 64 bytes for this story alone. */
  storyKey(noise: Uint8Array, opening: Uint8Array): Promise<[salt: Uint8Array, key: Uint8Array]>;
}

/** Someone who reads, with any number of keys. It is what age calls an identity. */
export interface KeyHolder<Label> {
  /** For each format in which its stories may be: the bytes of salt that start a message. */
  saltSizes: Partial<Record<number, number>>;
  /** The keys that a story may have. The label of the one that opens it is given back. */
  keys(version: number, salt: Uint8Array, opening: Uint8Array): Promise<Keys<Label>>;
}

export type Keys<Label> = [Label, Uint8Array][];
