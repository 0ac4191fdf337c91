/** Format 2, which is only read: a chat model's answer to a request. See docs/format-2.md. */

import { clean, straighten } from "../../story/folding";
import type { Format } from "../../story/format";
import { CTR_HMAC } from "./envelope";
import { unpack } from "./packing";

const MODES = [0, 237, 239, 241, 243, 245, 247, 249, 251, 253, 255, 256];

export const FORMAT: Format = {
  version: 2,
  envelope: CTR_HMAC,
  unpack: (model, packed) => unpack(MODES, model, packed),
  clean,
  straighten,
};
