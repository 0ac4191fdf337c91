/** Texts that carry nothing. A decoy is a real hide, to a key that is then forgotten. */

import data from "built/data.json";
import { hex, joined } from "./bytes";
import { hideFor, type Progress } from "./hiding";
import { cardOf, KEY_BYTES } from "./keys/address_book/cards";
import { ContactRecipient } from "./keys/contact";
import { Passphrase } from "./keys/passphrase";
import type { Model } from "./model";
import { normal, randomBytes } from "./random";
import type { Options } from "./story/options";

/** Everyday secrets' packed sizes are about log-normal. */
const { LOG_SIZE, SPREAD, SMALLEST, LARGEST } = data.cover;

export type Route = "passphrase" | "contact";

/** Hides random bytes of an everyday size, as that route would. */
export function coverStory(
  model: Model,
  route: Route,
  options: Options,
  progress?: Progress,
): Promise<string[]> {
  const recipient =
    route === "contact"
      ? new ContactRecipient(randomBytes(KEY_BYTES), cardOf(randomBytes(KEY_BYTES), ""))
      : new Passphrase(hex(randomBytes(16)));
  const drawn = Math.round(Math.exp(LOG_SIZE + SPREAD * normal()));
  const size = Math.min(Math.max(drawn, SMALLEST), LARGEST);
  // No text has the first byte, so packing adds two.
  const secret = joined(Uint8Array.of(0xff), randomBytes(size - 3));
  return hideFor(model, recipient, { secret }, options, progress);
}
