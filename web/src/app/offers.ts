/** A card, an invitation or a backup: found in a paste, a QR code or a secret, and taken up. */

import { equalBytes, textOf, utf8 } from "../core/bytes";
import { StegaError } from "../core/errors";
import { roomWithId } from "../core/keys/address_book";
import { type Card, keyOf, parseCard, withoutNoise } from "../core/keys/address_book/cards";
import { today } from "../core/keys/address_book/chain";
import { findExport } from "../core/keys/address_book/exports";
import { accept, isWhole } from "../core/keys/address_book/invitations";
import type { Room } from "../core/keys/address_book/room";
import { go } from "./navigation";
import { fleeting } from "./session";
import { book } from "./storage";

/** Each is named as the screen that takes it. */
export type Offer =
  | { kind: "addContact"; card: Card }
  | { kind: "join"; room: Room }
  | { kind: "restore"; text: string };

/** The one that its screen is showing. */
export const offered = fleeting<Offer | undefined>(undefined);

export function take(offer: Offer, move = go): void {
  offered.value = offer;
  move(offer.kind);
}

/** None if the bytes are not a text that can be shown. */
export function asText(secret: Uint8Array): string | undefined {
  const text = textOf(secret);
  return equalBytes(utf8(text), secret) && !/[^\P{Cc}\t\n\r]/u.test(text) ? text : undefined;
}

/** Even if it is damaged, or saved as UTF-16, which its own reader then names. */
export function kindIn(text: string): Offer["kind"] | undefined {
  const plain = withoutNoise(text.replaceAll("\0", "")).toLowerCase();
  if (plain.includes("stegabotcontacts1")) return "restore";
  if (plain.includes("stegaroom1")) return "join";
  return plain.includes("stega1") ? "addContact" : undefined;
}

/** The name to sign with is asked for later. */
const invitation = (given: string | Uint8Array): Offer => ({
  kind: "join",
  room: accept(given, "?", today()),
});

function card(given: string | Uint8Array): Offer {
  const parsed = parseCard(given);
  if (book.value && equalBytes(parsed.key, keyOf(book.value.identity))) {
    throw new StegaError("InvalidCard", { cause: "own" });
  }
  return { kind: "addContact", card: parsed };
}

/** It refuses one that is damaged. */
export function offerIn(text: string): Offer | undefined {
  const kind = kindIn(text);
  if (kind === "restore") {
    findExport(text);
    return { kind, text };
  }
  return kind && (kind === "join" ? invitation(text) : card(text));
}

function ifWhole(find: () => Offer | undefined): Offer | undefined {
  try {
    return find();
  } catch (error) {
    if (error instanceof StegaError) return undefined;
    throw error;
  }
}

/** A secret may hold either in its short form. */
export const offerInSecret = (secret: Uint8Array): Offer | undefined =>
  ifWhole(() => (isWhole(secret) ? invitation(secret) : (offerIn(textOf(secret)) ?? card(secret))));

function isNew(offer: Offer): boolean {
  const held = book.value;
  if (!held || offer.kind === "restore") return true;
  if (offer.kind === "join") {
    return offer.room.renewals > (roomWithId(held, offer.room.id)?.renewals ?? -1);
  }
  return !held.contacts.some((contact) => equalBytes(contact.card.key, offer.card.key));
}

/** Those among a chat's messages that are whole, and not yet taken up. */
export function offersInChat(text: string): Offer[] {
  const pieces = kindIn(text) === "restore" ? [text] : new Set(text.match(/stega(room)?1\S+/gi));
  return [...pieces].flatMap((piece) => ifWhole(() => offerIn(piece)) ?? []).filter(isNew);
}
