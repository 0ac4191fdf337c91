/** Texts that carry nothing. A decoy is a real hide, to a key that is then forgotten. */

import data from "built/data.json";
import { hex, joined } from "./bytes";
import { hideFor, type Progress } from "./hiding";
import type { Recipient } from "./keys";
import { cardOf, KEY_BYTES } from "./keys/address_book/cards";
import { newChain } from "./keys/address_book/chain";
import type { Room } from "./keys/address_book/room";
import { ContactRecipient } from "./keys/contact";
import { Passphrase } from "./keys/passphrase";
import { RoomRecipient } from "./keys/room";
import type { Model } from "./model";
import { normal, randomBytes } from "./random";
import type { Options } from "./story/options";

/** Everyday secrets' packed sizes are about log-normal. */
const { LOG_SIZE, SPREAD, SMALLEST, LARGEST } = data.cover;

export type Route = "passphrase" | "contact" | Room;

function recipientLike(route: Route): Recipient {
  if (route === "passphrase") return new Passphrase(hex(randomBytes(16)));
  if (route === "contact") {
    return new ContactRecipient(randomBytes(KEY_BYTES), cardOf(randomBytes(KEY_BYTES), ""));
  }
  return new RoomRecipient({ ...route, chains: [newChain(route.day)] }, route.day);
}

/** Hides random bytes of an everyday size, as that route would. */
export function coverStory(
  model: Model,
  route: Route,
  options: Options,
  progress?: Progress,
): Promise<string[]> {
  const drawn = Math.round(Math.exp(LOG_SIZE + SPREAD * normal()));
  const size = Math.min(Math.max(drawn, SMALLEST), LARGEST);
  // No text has the first byte, so packing adds two.
  const secret = joined(Uint8Array.of(0xff), randomBytes(size - 3));
  return hideFor(model, recipientLike(route), { secret }, options, progress);
}
