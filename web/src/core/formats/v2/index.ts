/** Format 2: a chat model answers a request, from its likeliest tokens. See docs/format.md. */

import data from "built/data.json";
import { BY_LANGUAGE } from "../../packing";
import { SCRIPTS } from "../../story/alphabet";
import { clean, straighten } from "../../story/folding";
import type { Format } from "../../story/format";
import { FIRST_TOKEN } from "../../story/profiles";
import { beginAnswer, continuation } from "./context";
import { CTR_HMAC } from "./envelope";

export const FORMAT: Format = {
  version: 2,
  feed: beginAnswer,
  alphabet: SCRIPTS,
  profiles: data.formats[2].profiles,
  clean,
  straighten,
  packing: BY_LANGUAGE,
  envelope: CTR_HMAC,
  continuation,
  openingSentences: 4,
  firstToken: FIRST_TOKEN,
  barsPrompt: true,
};
