/** From a paste to all that is in it, or to the reason why there is nothing. */

import { effect } from "@preact/signals";
import { proxy } from "comlink";
import { hex, utf8 } from "../core/bytes";
import type { Passage } from "../core/copies/passages";
import type { Cause } from "../core/copies/probing";
import { StegaError } from "../core/errors";
import { roomsOf } from "../core/keys/address_book";
import { today } from "../core/keys/address_book/chain";
import type { Lock } from "../core/keys/plain";
import { checkText, MAX_TEXT_CHARS } from "../core/limits";
import { sortedBy } from "../core/sequences";
import { clean } from "../core/story/folding";
import type { Listing } from "../worker/shelf";
import { conversations, sharedPassphrase, withPassphrase } from "./conversations";
import { withFindings } from "./filing";
import { isBusy, loaded, run } from "./jobs";
import { readers, untried } from "./models";
import { kindIn, type Offer, offerIn, offersInChat, take } from "./offers";
import { fleeting } from "./session";
import { book, locked, note, passcodeSalt, records } from "./storage";
import type { SharedPassphrase } from "./store/records";
import { nothingFound, Refusal } from "./troubles";
import { t } from "./words";

/** No story has fewer bytes. */
const STORY_BYTES = 100;

/** What the models that were `tried` have made of a text. */
interface Reading {
  text: string;
  /** Of the stories that opened, in the text's order. */
  opened: { storyId: string; start: number }[];
  offers: Offer[];
  tried: Listing[];
  unread?: Passage[];
}

export const paste = fleeting("");
/** For a story under a passphrase that no conversation has. */
export const passphrase = fleeting("");
export const reading = fleeting<Reading | undefined>(undefined);
export const trouble = fleeting<unknown>(undefined);

/** A text with a key in it is never stored this way, and nor are a few typed words. */
function keep(text: string): void {
  const fits = utf8(text).length >= STORY_BYTES && text.length <= MAX_TEXT_CHARS && !kindIn(text);
  const kept = fits ? { text, time: Date.now() } : undefined;
  note((old) => ({ ...old, paste: kept })).catch(() => undefined);
}

const followedBy = (text: string, more: string): string =>
  more.includes(text) ? more : text.includes(more) ? text : `${text}\n\n${more}`;

/** From the address or from another app. It joins what is yet to be read. */
export function receive(text: string): void {
  paste.value = followedBy(paste.peek(), text);
  keep(paste.peek());
}

/** So that a reload loses no story. */
export function recallPaste(): void {
  effect(() => {
    if (!locked.value && !paste.peek()) paste.value = records.peek().paste?.text ?? "";
  });
}

/** When the user has emptied the box. */
export const dropPaste = (): void => keep("");

const rooms = () => (book.value ? roomsOf(book.value) : []);

export const modelsToRead = (): Listing[] => readers(...rooms());

export function modelsLeft(): Listing[] {
  const { unread = [], tried = [] } = reading.value ?? {};
  return isBusy("read") ? [] : untried({ unread, tried }, ...rooms());
}

function locksWith(typed?: SharedPassphrase): Lock[] {
  const { current, passphrases } = typed ? withPassphrase(records.value, typed) : records.value;
  const locks: Lock[] = passphrases.flatMap(({ id, words }) =>
    words ? [{ id, passphrase: words }] : [],
  );
  if (current && (current.contacts.length || rooms().length)) {
    locks.unshift({ book: current, today: today() });
  }
  return locks;
}

const NO_KEY = new Refusal(() =>
  t(
    "Nothing here can open a story yet. Type its passphrase below, or first paste an invitation, a card or your backup.",
  ),
);

/** A chat may hold stories by several models, so each reads what the others left. */
async function reveal(before: Reading, models: Listing[]): Promise<void> {
  const [{ text }, phrase, causes] = [before, passphrase.value, [] as Cause[]];
  let now = (reading.value = before);
  // With no passcode, parts wait only in memory, so their stories are kept for after a reload.
  const isNeeded = () => !passcodeSalt.value && records.value.parts.length > 0;
  const all = followedBy(isNeeded() ? (records.value.paste?.text ?? "") : "", text);
  keep(all);
  await run("read", async (job) => {
    const typed = phrase.trim() ? await sharedPassphrase(phrase) : undefined;
    const locks = locksWith(typed);
    if (!locks.length) throw NO_KEY;
    if (!models.length) throw new StegaError("ModelUnavailable");
    for (const model of sortedBy(models, ({ fingerprint }) => +(fingerprint !== loaded.value))) {
      if (now.unread?.length === 0) break;
      await job.load(model);
      const report = proxy((done: number) => job.show("working", done < 1 ? done : undefined));
      const earlier = records.value.parts
        .filter((part) => part.model === model.fingerprint)
        .map(({ opened }) => ({ ...opened, start: -1 }));
      const found = await job.call((jobs) => jobs.reveal(locks, text, now.unread, earlier, report));
      const fresh = [...found.secrets, ...found.waiting].filter(({ start }) => start >= 0);
      const fitted = fresh.some(({ key }) => key.kind === "passphrase" && key.id === typed?.id);
      await note((old) => {
        const known = typed && fitted ? withPassphrase(old, typed) : old;
        return withFindings(known, found, model.fingerprint, clean(text));
      });
      if (fitted) passphrase.value = "";
      causes.push(found.cause);
      const opened = fresh.map(({ storyId, start }) => ({ storyId: hex(storyId), start }));
      now = reading.value = {
        ...now,
        opened: sortedBy([...now.opened, ...opened], ({ start }) => start),
        tried: [...now.tried, model],
        unread: found.unread,
      };
      if (found.unfinished) throw new StegaError("TextTooLarge");
    }
  });
  const isFruitless = now.opened.length === before.opened.length && !now.offers.length;
  if (!isNeeded() && !(isFruitless && causes.includes("key"))) keep("");
  if (isFruitless) {
    if (kindIn(text) === "join") offerIn(text); // If it is damaged, that is the likelier cause.
    throw nothingFound(causes, phrase);
  }
  if (paste.value === text) paste.value = "";
}

/** Whether there is more to it than a card, an invitation or a backup with a few words around. */
const mayHoldStory = (text: string): boolean =>
  text
    .replace(/[\w+/=\0]{40,}/g, "")
    .split("\n")
    .some((line) => utf8(line).length >= STORY_BYTES);

export async function read(): Promise<void> {
  // With a passphrase and an empty box, it is a second try at the last text.
  const text = paste.value || (passphrase.value && (reading.value?.text ?? ""));
  if (!text.trim()) throw new Refusal(() => t("Paste something first."));
  checkText(text);
  const isChat = mayHoldStory(text) && (conversations.value.length > 0 || !!passphrase.value);
  const offer = isChat ? undefined : offerIn(text);
  if (!offer)
    return reveal({ text, opened: [], offers: offersInChat(text), tried: [] }, modelsToRead());
  if (!mayHoldStory(text)) paste.value = "";
  reading.value = undefined;
  take(offer);
}

export async function readOnWith(model: Listing): Promise<void> {
  if (reading.value) await reveal(reading.value, [model]);
}
