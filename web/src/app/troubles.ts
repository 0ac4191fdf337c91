/** The words for each failure. They name the cause and the next step, and never a user's data. */

import { type Details, type ErrorName, StegaError } from "../core/errors";
import { MAX_NAME_CHARS } from "../core/keys/address_book/room";
import { hasLookAlikes } from "../core/keys/passphrase";
import * as limits from "../core/limits";
import type { Cause } from "../core/copies/probing";
import { CardGone } from "./storage";
import { listOf, t, tn } from "./words";

/** A refusal that the screens make themselves. It is worded when shown, in the language of then. */
export class Refusal extends Error {
  constructor(readonly words: () => string) {
    super();
  }
}

const wrongEncoding = () => t("This was saved as UTF-16. Save it as UTF-8, and try again.");

function cardTrouble({ cause }: Details): string {
  switch (cause) {
    case "damaged":
      return t("This card is damaged or cut short. Ask for it again, and copy all of it.");
    case "encoding":
      return wrongEncoding();
    case "several":
      return t("This text has several cards. Paste one at a time.");
    case "unsafe":
      return t("This card is not safe to use. Ask its owner for a new one.");
    case "own":
      return t("This card is your own. Give it to your contact, and add theirs.");
    default:
      return t("Paste one card: a line that starts with stega1.");
  }
}

function conflict({ cause }: Details): string {
  switch (cause) {
    case "key":
      return t("You have this card under another name. Remove that contact first.");
    case "ambiguous":
      return t("Several contacts have a name that looks like this one. Choose another name.");
    case "full":
      return t("Your list of contacts is full. Remove one first.");
    default:
      return t(
        "That name, or one that looks like it, has another card. Someone may be posing as your contact: ask them another way whether their card has changed. Only then remove the old one.",
      );
  }
}

function backupTrouble({ cause }: Details): string {
  switch (cause) {
    case "passphrase":
      return t("The backup doesn’t open with that passphrase.");
    case "damaged":
      return t("This backup is cut short or changed. Use all of it, as it was saved.");
    case "several":
      return t("This text has several backups. Paste one at a time.");
    case "encoding":
      return wrongEncoding();
    default:
      return t("That is not a backup from this page.");
  }
}

function roomTrouble({ cause }: Details): string {
  switch (cause) {
    case "name":
      return t("You are in another room with a name like this one. Give this one another name.");
    case "full":
      return t("Your list of rooms is full. Leave one first.");
    default:
      return t("This room is no longer on this device.");
  }
}

function invitationTrouble({ cause }: Details): string {
  switch (cause) {
    case "cut":
    case "damaged":
      return t("This invitation is damaged or cut short. Ask for it again, and copy all of it.");
    case "several":
    case "long":
      return t("Paste one invitation, with nothing else.");
    case "encoding":
      return wrongEncoding();
    case "old":
      return t("This invitation is from before the room’s key was renewed. You have a newer key.");
    case "rival":
      return t(
        "Two members renewed this room at once. One of you must renew it again, and invite everyone.",
      );
    case "future":
      return t(
        "This invitation is dated in the future. Check this device’s date, and its maker’s.",
      );
    default:
      return t("This invitation can’t be used. Ask for a new one.");
  }
}

const WORDS: Record<ErrorName, (details: Details) => string> = {
  EmptySecret: () =>
    t("There is nothing to hide yet. Type a secret, or choose a file that isn’t empty."),
  SecretTooLarge: () =>
    t("A secret can have up to {limit} bytes. Shorten it, or choose a smaller file.", {
      limit: limits.MAX_SECRET_BYTES,
    }),
  TextTooLarge: () => t("This text is too long. Paste only the stories."),
  InvalidBegin: ({ cause }) =>
    cause === "long"
      ? t("Keep the first words within {limit} characters and four sentences.", {
          limit: limits.MAX_BEGIN_CHARS,
        })
      : t(
          "A chat might change these first words. Use words, digits and ordinary punctuation, with no @, emoticons or doubled hyphens.",
        ),
  EmptyPassphrase: () => t("Type the passphrase first."),
  InvalidCard: cardTrouble,
  InvalidName: () =>
    t("Give a name of up to {limit} ordinary characters.", {
      limit: MAX_NAME_CHARS,
    }),
  ContactConflict: conflict,
  InvalidAddressBook: backupTrouble,
  InvalidRoom: roomTrouble,
  InvalidInvitation: invitationTrouble,
  InvalidVoice: ({ cause }) =>
    cause === "long"
      ? t("That is too much of the chat. A dozen messages are enough.")
      : t("Paste at least three short messages from the chat, each on its own line."),
  WrongClock: ({ cause }) =>
    cause === "ahead"
      ? t(
          "This device’s date is long after the room was last used. Put the date right, or confirm it.",
        )
      : t(
          "This device’s date is before the room’s key. Put the date right. If it is right, ask for a new invitation.",
        ),
  WritingFailed: () =>
    t("The writer couldn’t finish a story. Try again, with other first words or none."),
  WrongPassphrase: () =>
    t("No secret was found. Check the passphrase, and that you pasted the whole story."),
  NotFromContact: () =>
    t(
      "No secret for you was found. The story may be for someone else, too old for its room, or under a passphrase.",
    ),
  MissingParts: ({ missing = [], parts = 0 }) =>
    tn(
      "Of this secret’s {parts} stories, number {missing} is missing. Paste it when you have it.",
      "Of this secret’s {parts} stories, numbers {missing} are missing. Paste them when you have them.",
      missing.length,
      { parts, missing: listOf(missing) },
    ),
  UnreadableSecret: () =>
    t("This story opens, but this page can’t read what it holds. Ask for it again."),
  UnsupportedModel: () =>
    t("This page can’t run that writer. Reload the page, or choose another in Settings."),
  ModelUnavailable: () =>
    t("The download stopped. Check your connection and try again: it goes on from where it was."),
  ModelDamaged: () =>
    t(
      "The writer arrived damaged, and was not used. Try again, and tell whoever runs this site if it goes on.",
    ),
  BackendUnavailable: () =>
    t(
      "This browser calculates differently from others, so its stories couldn’t be read. Use another browser.",
    ),
  NoSimd: () =>
    t(
      "This browser can’t run the writer, which needs WebAssembly SIMD. Update it, or use another.",
    ),
  OutOfMemory: () =>
    t(
      "This device is short of memory. Close other tabs and apps, or choose a smaller writer in Settings.",
    ),
  Cancelled: () => "",
};

/** Adds a hint if another keyboard might type the passphrase differently. It is never quoted. */
export function withKeyboardHint(error: StegaError, passphrase: string): Error {
  if (!hasLookAlikes(passphrase)) return error;
  const hint = () =>
    t(
      "Keyboards differ in letters and marks that look alike, such as ى and ی, е and ё, or a space and a half-space. Type the passphrase as its writer did.",
    );
  return new Refusal(() => `${wordsFor(error)} ${hint()}`);
}

/** Each model gives its own cause, and the one that recognised the most of a story is believed. */
export function nothingFound(causes: Cause[], passphrase: string): Error {
  if (causes.includes("beginning")) {
    return new Refusal(() =>
      t(
        "No secret was found. The story seems to lack its beginning: copy it again from the very start. If it is whole, it may not be for you.",
      ),
    );
  }
  if (causes.includes("key")) {
    if (!passphrase.trim()) return new StegaError("NotFromContact");
    return withKeyboardHint(new StegaError("WrongPassphrase"), passphrase);
  }
  return new Refusal(() =>
    causes.includes("changed")
      ? t("No secret was found. The story seems changed or cut short: copy all of it again.")
      : t("No secret was found. Nothing in this text reads like a story from this page."),
  );
}

/** Empty if there is nothing to say. */
export function wordsFor(error: unknown): string {
  if (error === undefined) return "";
  if (error instanceof Refusal) return error.words();
  if (error instanceof CardGone) return t("This browser has erased your card and contacts.");
  if (error instanceof StegaError) return WORDS[error.name](error.details);
  if (error instanceof DOMException && error.name === "QuotaExceededError") {
    return t("This device is out of storage. Free some space, and try again.");
  }
  return t("Something went wrong. Reload the page, and try again.");
}
