/** The words for each failure. They name the cause and the next step, and never a user's data. */

import { type Details, type ErrorName, type RoomErrorName, StegaError } from "../core/errors";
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
      return t("The file doesn’t open with that passphrase.");
    case "damaged":
      return t("This backup is cut short or changed. Choose the file as it was saved.");
    case "several":
      return t("This file holds several backups. Save each in a file of its own.");
    case "encoding":
      return wrongEncoding();
    default:
      return t("That is not a backup of contacts. Choose the file as it was saved.");
  }
}

type Wordings<Name extends string> = Record<Name, (details: Details) => string>;

const WORDS: Wordings<Exclude<ErrorName, RoomErrorName>> & Partial<Wordings<RoomErrorName>> = {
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
    t("Give the contact a name of up to {limit} ordinary characters.", {
      limit: limits.MAX_NAME_CHARS,
    }),
  ContactConflict: conflict,
  InvalidAddressBook: backupTrouble,
  InvalidRoom: () =>
    t(
      "Nothing was imported: with the rooms kept here, there would be too many, or two with one name. Where the backup was made, leave a room and export again.",
    ),
  WritingFailed: () =>
    t("The writer couldn’t finish a story. Try again, with other first words or none."),
  WrongPassphrase: () =>
    t("No secret was found. Check the passphrase, and that you pasted the whole story."),
  NotFromContact: () =>
    t(
      "No secret from a contact was found. Check that you have each other’s cards and the whole story, or type its passphrase.",
    ),
  MissingParts: ({ missing = [], parts = 0 }) =>
    tn(
      "Of this secret’s {parts} stories, number {missing} is missing. Paste them all, in any order.",
      "Of this secret’s {parts} stories, numbers {missing} are missing. Paste them all, in any order.",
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
export function nothingFound(causes: Cause[], passphrase?: string): Error {
  if (causes.includes("beginning")) {
    return new Refusal(() =>
      t(
        "No secret was found. The story seems to lack its beginning: copy it again from the very start. If it is whole, check the passphrase or the cards.",
      ),
    );
  }
  if (causes.includes("key")) {
    if (passphrase === undefined) return new StegaError("NotFromContact");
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
  const words = error instanceof StegaError ? WORDS[error.name]?.(error.details) : undefined;
  if (words !== undefined) return words;
  if (error instanceof DOMException && error.name === "QuotaExceededError") {
    return t("This device is out of storage. Free some space, and try again.");
  }
  return t("Something went wrong. Reload the page, and try again.");
}
