/** From a secret to the stories in its conversation. */

import { effect, type Signal, signal } from "@preact/signals";
import { proxy } from "comlink";
import { hex } from "../core/bytes";
import { StegaError } from "../core/errors";
import { today } from "../core/keys/address_book/chain";
import { writingChain } from "../core/keys/address_book/room";
import type { Seal } from "../core/keys/plain";
import { checkSecretSize } from "../core/limits";
import { randomBytes } from "../core/random";
import { DEFAULT_STYLE, type Options, optionsOf } from "../core/story/options";
import type { Listing } from "../worker/shelf";
import { type Conversation, withMessage } from "./conversations";
import { notePace } from "./estimates";
import { prepare, run } from "./jobs";
import { languages, listings, modelOf, writerFor } from "./models";
import { fleeting } from "./session";
import { choices, erased, note } from "./storage";
import type { Message } from "./store/records";
import { Refusal } from "./troubles";
import { t } from "./words";

/** What a user has put in a conversation's box, and how their last try failed. */
interface Draft {
  text: Signal<string>;
  file: Signal<{ name: string; secret: Uint8Array } | undefined>;
  begin: Signal<string>;
  trouble: Signal<unknown>;
}

const drafts = new Map<string, Draft>();
/** By message, for another try at it. */
const firstWords = new Map<string, string>();

effect(() => {
  if (erased.value) for (const typed of [drafts, firstWords]) typed.clear();
});

export function draftOf(id: string): Draft {
  const draft = drafts.get(id) ?? {
    text: signal(""),
    file: signal(undefined),
    begin: signal(""),
    trouble: signal(undefined),
  };
  drafts.set(id, draft);
  return draft;
}

/** A message whose stories are being written. Its id is its job's owner. */
export interface Unfinished {
  message: Message;
  /** The last story so far. */
  growing: Signal<string>;
}

export const unfinished = fleeting<Unfinished[]>([]);

export const chosenLanguage = (): string =>
  languages.value.find((code) => code === choices.value.language) ?? "en";

export const chosenStyle = (): string => choices.value.style ?? DEFAULT_STYLE;

export function writerOf(to: Conversation): Listing | undefined {
  if (to.kind === "room") return modelOf(to.room);
  return writerFor(chosenLanguage(), to.kind === "contact" ? to.contact.card : undefined);
}

export const NO_ROOM_WRITER = new Refusal(() =>
  t("This site lacks the room’s writer. Use the site where the room was made."),
);

function sealFor(to: Conversation): Seal {
  if (to.kind === "contact") return { identity: to.book.identity, card: to.contact.card };
  if (to.kind === "passphrase") return { passphrase: to.words ?? "" };
  writingChain(to.room, today()); // A wrong clock is refused before any download.
  return { room: to.room, today: today() };
}

/** A room's own voice and language come before the user's choices. */
const optionsFor = (to: Conversation, begin = ""): Options =>
  optionsOf({
    style: chosenStyle(),
    language: to.kind === "room" ? to.room.language : chosenLanguage(),
    begin,
  });

/** The model reads the voice while the user types. */
export function prepareFor(to: Conversation): void {
  const writer = writerOf(to);
  if (writer) prepare(writer, optionsFor(to), to.kind === "room" ? to.room : undefined);
}

/** It refuses at once whatever it can, and then gives the work's promise. */
function write(to: Conversation, message: Message, begin: string, wanted?: number): Promise<void> {
  const { id, secret, name } = message;
  if (secret) checkSecretSize(secret.length);
  const room = to.kind === "room" ? to.room : undefined;
  const options = optionsFor(to, begin);
  const [seal, writer, growing] = [sealFor(to), writerOf(to), signal("")];
  if (!writer) {
    throw room && listings.value.length ? NO_ROOM_WRITER : new StegaError("ModelUnavailable");
  }
  const recipe = [writer.fingerprint, room && [room.renewals, today(), room.me]].join();
  const hidden = secret && { secret, name, only: recipe === message.recipe ? wanted : undefined };
  const entry = { message, growing };
  unfinished.value = [...unfinished.value, entry];
  return run(id, async (job) => {
    await job.load(writer);
    const started = performance.now();
    const report = proxy((done: number, texts: string[]) => {
      job.show("working", done);
      growing.value = texts.at(-1) ?? "";
    });
    const texts = await job.call((jobs) =>
      hidden
        ? jobs.hide(seal, hidden, options, report)
        : jobs.decoy(to.kind === "room" ? to.room : to.kind, options, report),
    );
    if (secret && !hidden?.only) notePace(secret, writer, (performance.now() - started) / 1000);
    const fresh = texts.map((text) => ({ text }));
    const written = {
      stories: hidden?.only ? message.stories?.toSpliced(hidden.only - 1, 1, ...fresh) : fresh,
      recipe,
      renewals: room?.renewals,
      storyId: undefined,
    };
    await note((old) =>
      old.messages.some((one) => one.id === id)
        ? withMessage(old, id, written)
        : { ...old, messages: [...old.messages, { ...message, ...written }] },
    );
  }).finally(() => (unfinished.value = unfinished.value.filter((other) => other !== entry)));
}

/** With no secret it is a decoy. */
export function hide(to: Conversation, contents: Pick<Message, "secret" | "name">): Promise<void> {
  const [id, { begin }] = [hex(randomBytes(8)), draftOf(to.id)];
  const message = { id, conversation: to.id, time: Date.now(), own: true, ...contents };
  const work = write(to, { ...message, decoy: !contents.secret }, begin.value);
  // Several texts with the same first words would stand out, so they serve once.
  firstWords.set(id, begin.value);
  begin.value = "";
  return work.catch((error: unknown) => {
    begin.value ||= firstWords.get(id) ?? "";
    throw error;
  });
}

/** Another text for the story of that `number`, or for all if they would no longer fit together. */
export const hideAgain = (to: Conversation, message: Message, number?: number): Promise<void> =>
  write(to, message, draftOf(to.id).begin.value || (firstWords.get(message.id) ?? ""), number);
