/** The harness's functions for rooms. A book or a room is its JSON, as stega_core writes it. */

import { hexToBytes as bytes } from "@noble/curves/utils.js";
import { hex } from "../src/core/bytes";
import { hideFor } from "../src/core/hiding";
import * as books from "../src/core/keys/address_book";
import { accept, invitationLine, packed } from "../src/core/keys/address_book/invitations";
import {
  fromFields,
  newRoom,
  renewed,
  type RoomFields,
  toFields,
} from "../src/core/keys/address_book/room";
import { chosen, messagesIn, quotes } from "../src/core/keys/address_book/room_voices";
import { noteOpened, RoomHolder, RoomRecipient } from "../src/core/keys/room";
import type { Model } from "../src/core/model";
import { revealWith } from "../src/core/revealing";
import { optionsOf } from "../src/core/story/options";

const bookOf = (fields: unknown) => books.fromJson(JSON.stringify(fields));
const fieldsOf = (book: books.AddressBook): unknown => JSON.parse(books.toJson(book));

export const roomFunctions = (model: () => Model) => ({
  messagesIn,
  chosen,
  quotes,
  newRoom: (...given: Parameters<typeof newRoom>) => toFields(newRoom(...given)),
  renewed: (room: RoomFields, today: number) => toFields(renewed(fromFields(room), today)),
  invite: (room: RoomFields, today: number) => invitationLine(packed(fromFields(room), today)),
  accept: (text: string, me: string, today: number) => toFields(accept(text, me, today)),
  acceptShort: (form: string, me: string, today: number) =>
    toFields(accept(bytes(form), me, today)),
  joining: (book: unknown, room: RoomFields) =>
    fieldsOf(books.joining(bookOf(book), fromFields(room))),
  leaving: (book: unknown, name: string) => fieldsOf(books.leaving(bookOf(book), name)),
  withRoomsOf: (book: unknown, other: unknown) =>
    fieldsOf(books.withRoomsOf(bookOf(book), bookOf(other))),
  bookOn: (book: unknown, today: number) => fieldsOf(books.bookOn(bookOf(book), today)),

  readsBook(book: unknown) {
    try {
      return !!bookOf(book);
    } catch {
      return false;
    }
  },

  writingKey: async (room: RoomFields, today: number) =>
    hex(await new RoomRecipient(fromFields(room), today).storyKey()),

  async readingKeys(book: unknown, today: number) {
    const keys = await new RoomHolder(books.roomsOf(bookOf(book)), today).keys();
    return keys.map(([{ room, day }, key]) => [room, day, hex(key)]);
  },

  hideInRoom: (room: RoomFields, today: number, secret: string) =>
    hideFor(
      model(),
      new RoomRecipient(fromFields(room), today),
      { secret: bytes(secret) },
      optionsOf(),
    ),

  /** What is known of the first story, and the book afterwards. */
  async openInRooms(fields: unknown, today: number, text: string) {
    const book = bookOf(fields);
    const holder = new RoomHolder(books.roomsOf(book), today);
    const [revealed] = (await revealWith(model(), [holder], text)).secrets;
    if (!revealed) return ["NotInRoom", fields];
    const [after, story] = noteOpened(book, revealed);
    return [{ ...story, secret: hex(revealed.secret), id: hex(revealed.storyId) }, fieldsOf(after)];
  },
});
