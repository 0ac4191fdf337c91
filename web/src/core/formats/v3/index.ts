/** Format 3: a model goes on in a voice, over its whole vocabulary. See docs/format.md. */

import { unpack } from "../../packing";
import { clean, straighten } from "../../story/folding";
import type { Format } from "../../story/format";
import { SHORT_SIV } from "./envelope";

export const FORMAT: Format = { version: 3, envelope: SHORT_SIV, unpack, clean, straighten };
