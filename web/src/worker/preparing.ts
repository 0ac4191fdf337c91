/** The part of a hide that needs no secret. */

import { utf8 } from "../core/bytes";
import { VoiceContext } from "../core/formats/v3/context";
import { today } from "../core/keys/address_book/chain";
import type { Room } from "../core/keys/address_book/room";
import { RoomRecipient } from "../core/keys/room";
import type { Model } from "../core/model";
import { pack } from "../core/packing";
import { at } from "../core/sequences";
import type { Options } from "../core/story/options";
import { DEFAULT } from "../core/story/profiles";

/** Has the model read what comes before a secret, and before a story. The engine keeps both. */
export async function prepare(model: Model, options: Options, room?: Room): Promise<void> {
  const voice = (room && new RoomRecipient(room, today()).voice) ?? options.voice;
  await pack(model, { secret: utf8("see you there"), sender: room?.me });
  const context = new VoiceContext(model, voice);
  context.draft(DEFAULT, []).table(at(await context.logits([]), 0));
}
