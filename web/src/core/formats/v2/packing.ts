/** Unpacks a secret of format 1 or 2, whose model sees each example as a turn of a chat. */

import { type Bounds, Point } from "../../coders/interval";
import { StegaError } from "../../errors";
import { MAX_SECRET_BYTES } from "../../limits";
import type { Model } from "../../model";
import { bounded, boundsFor, type Contents, CONTEXTS, logitsAt } from "../../packing";
import { at } from "../../sequences";

const REQUEST = "Write private text messages, one at a time.";
const [RAW, RAW_END] = [0xff, 0x80];

/** `modes` is the first choice: each context, and last (a first byte of 0xFF) raw bytes. */
export async function unpack(modes: Bounds, model: Model, packed: Uint8Array): Promise<Contents> {
  if (packed[0] === RAW) {
    const end = packed.findLastIndex(Boolean);
    if (packed[end] !== RAW_END) throw new StegaError("UnreadableSecret");
    return { secret: bounded(packed.slice(1, end)) };
  }
  const point = new Point(packed, (size) => new Uint8Array(size));
  const { before, after, end } = model.template;
  const turns = [REQUEST, ...at(Object.values(CONTEXTS), point.choose(modes))];
  const prefix = [...before, ...turns.flatMap((text) => [...model.encode(text), ...after])];
  // A token is at least one byte.
  for (const tokens: number[] = []; tokens.length <= MAX_SECRET_BYTES;) {
    const logits = await logitsAt(model, prefix, tokens, tokens.length, 1);
    const token = point.choose(boundsFor(model, at(logits, 0)));
    if (token === end) return { secret: bounded(model.tokenizer.bytes(tokens)) };
    tokens.push(token);
  }
  throw new StegaError("UnreadableSecret");
}
