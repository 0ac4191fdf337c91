/** A format's envelope, packing and folding, as one value. `formats` has the values. */

import type { Model } from "../model";
import type { Contents } from "../packing";
import type { Envelope } from "./envelope";

export interface Format {
  version: number;
  envelope: Envelope;
  /** Only for bytes that have been authenticated. Even so, the output is bounded. */
  unpack: (model: Model, packed: Uint8Array) => Promise<Contents>;
  /** These two undo what copying does. `folding` says how they differ. */
  clean: (text: string) => string;
  straighten: (cleaned: string) => string;
}
