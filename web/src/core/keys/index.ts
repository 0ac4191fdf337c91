/** What a kind of key must do. Each kind is one file: a `Recipient`, and its `KeyHolder`. */

import { joined, utf8 } from "../bytes";
import { NOISE_BYTES, seal, withCheck } from "../formats/v3/envelope";
import { randomBytes } from "../random";
import type { Context } from "../story/context";
import { label, type Part, partBytes } from "../story/parts";
import type { Voice } from "../story/voices";

/** Whom a story is for. */
export interface Recipient {
  /** The random bytes that start the message, in the clear. */
  saltBytes: number;
  /** 64 bytes. With no salt it is the same for every story. */
  storyKey(salt: Uint8Array): Promise<Uint8Array>;
  /** A name to pack with the secret. */
  sender?: string;
  /** In the place of the style's and the language's. */
  voice?: Voice;
  /** Sees each finished story, without its opening. One that it refuses is written again. */
  accepts?(text: string): boolean;
}

/** The message that a story's words carry. */
export async function messageFor(
  recipient: Recipient,
  context: Context,
  part: Part,
  opening: string,
): Promise<Uint8Array> {
  const salt = randomBytes(recipient.saltBytes);
  const key = await recipient.storyKey(salt);
  const plain = joined(randomBytes(salt.length ? 0 : NOISE_BYTES), partBytes(part));
  const sealed = seal(key, plain, label(context, part.count === 1, utf8(opening)));
  return joined(salt, withCheck(key, sealed));
}

/** Someone who reads, with any number of keys. It is what age calls an identity. */
export interface KeyHolder<Label> {
  /** For each format in which its stories may be: the bytes of salt that start a message. */
  saltSizes: Partial<Record<number, number>>;
  /** To try beside the styles'. */
  voices?: readonly Voice[];
  /**
   * The keys that a story may have. The label of the one that opens it is given back.
   * Only formats 1 and 2 have the `opening` in their keys.
   */
  keys(version: number, salt: Uint8Array, opening: Uint8Array): Promise<Keys<Label>>;
}

export type Keys<Label> = [Label, Uint8Array][];
