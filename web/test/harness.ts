/** The core's functions on plain JSON values, for tests/web to call in a browser. Bytes are hexadecimal. */

import { hexToBytes as bytes } from "@noble/curves/utils.js";
import data from "built/data.json";
import { hex } from "../src/core/bytes";
import { CODERS } from "../src/core/coders/embedding";
import { passages } from "../src/core/copies/passages";
import { StegaError } from "../src/core/errors";
import { CURRENT, FORMATS } from "../src/core/formats";
import { hasRemark } from "../src/core/formats/v2/remarks";
import { hideFor } from "../src/core/hiding";
import type { KeyHolder, Recipient } from "../src/core/keys";
import { adding, type AddressBook, labelOf, sealed, unsealed } from "../src/core/keys/address_book";
import { cardLine, parseCard, safetyWords } from "../src/core/keys/address_book/cards";
import { skeletons } from "../src/core/keys/address_book/names";
import { ContactHolder, ContactRecipient } from "../src/core/keys/contact";
import { generatePassphrase, isEasilyGuessed } from "../src/core/keys/guessing";
import { foldPassphrase, hasLookAlikes, Passphrase } from "../src/core/keys/passphrase";
import { loadModel, type Model } from "../src/core/model";
import { probe } from "../src/core/model/selftest";
import { Tokenizer } from "../src/core/model/tokenizer";
import { pack, unpack } from "../src/core/packing";
import { revealWith } from "../src/core/revealing";
import { at } from "../src/core/sequences";
import { advance, endsSentence } from "../src/core/story/alphabet";
import { Context } from "../src/core/story/context";
import { clean, fold } from "../src/core/story/folding";
import { paragraphs } from "../src/core/story/layout";
import { optionsOf } from "../src/core/story/options";
import { DEFAULT } from "../src/core/story/profiles";
import { Download } from "../src/worker/download";
import type { Listing } from "../src/worker/shelf";

interface Book {
  identity: string;
  contacts: { name: string; card: string }[];
}
type Lock = { passphrase: string } | { book: Book };

let model: Model;

const bookOf = ({ identity, contacts }: Book): AddressBook => ({
  identity: bytes(identity),
  contacts: contacts.map(({ name, card }) => ({ name, card: parseCard(card) })),
});

const fieldsOf = ({ identity, contacts }: AddressBook): Book => ({
  identity: hex(identity),
  contacts: contacts.map(({ name, card }) => ({ name, card: cardLine(card) })),
});

/** A book's is its first contact. */
function recipientOf(lock: Lock): Recipient {
  if ("passphrase" in lock) return new Passphrase(lock.passphrase);
  const { identity, contacts } = bookOf(lock.book);
  return new ContactRecipient(identity, at(contacts, 0).card);
}

const holderOf = (lock: Lock): KeyHolder<unknown> =>
  "passphrase" in lock ? new Passphrase(lock.passphrase) : new ContactHolder(bookOf(lock.book));

async function openAll(lock: Lock, text: string) {
  const findings = await revealWith(model, [holderOf(lock)], text);
  const secrets = findings.secrets.map(({ secret, key, mended }) => {
    return { secret: hex(secret), key, mended };
  });
  return { ...findings, secrets };
}

const functions = {
  probe,
  fold,
  foldPassphrase,
  hasLookAlikes,
  skeletons,
  labelOf: (book: Book, name: string) => labelOf(bookOf(book), name),
  passages: (text: string) => passages(clean(text)).map(({ offset }) => offset),
  isEasilyGuessed,
  generatePassphrase,
  paragraphs,
  shares: (coder: keyof typeof CODERS, weights: number[]) => CODERS[coder](weights),
  begin: (begin: string) => optionsOf({ begin }).begin,
  card: (text: string) => cardLine(parseCard(text)),
  shortCard: (form: string) => cardLine(parseCard(bytes(form))),
  safetyWords: (one: string, other: string) => safetyWords(bytes(one), bytes(other)).join(" "),
  adding: (book: Book, name: string, card: string) =>
    fieldsOf(adding(bookOf(book), name, parseCard(card))),
  sealed: (book: Book, passphrase: string) => sealed(bookOf(book), passphrase),
  unsealed: async (text: string, passphrase: string) => fieldsOf(await unsealed(text, passphrase)),

  hasRemark(prompt: string, line: string, given: number, code: string) {
    const language = data.languages[code];
    return language && hasRemark(prompt, line, given, language);
  },

  /** Whether the alphabet admits these bytes, and whether they end a sentence. */
  grammar(text: string) {
    const state = advance({ position: "space" }, bytes(text));
    return [!!state, endsSentence(state, "")];
  },

  tokenise(definition: string, texts: string[]) {
    const tokenizer = new Tokenizer(definition);
    return texts.map((text) => tokenizer.encode(text));
  },

  async load(fingerprint: string) {
    const listings = (await (await fetch("models.json")).json()) as Listing[];
    const listing = at(
      listings.filter((one) => one.fingerprint === fingerprint),
      0,
    );
    const { signal } = new AbortController();
    model = await loadModel(new Download(location.href, listing, signal, () => undefined).pieces());
  },

  async logits(tokens: number[], rows: number) {
    return (await model.engine.logits(tokens, rows)).map((row) => Array.from(row));
  },

  /** The table under each profile after an opening. */
  async tables(version: number, prompt: string, opening: string) {
    const context = new Context(model, at(FORMATS, -version), prompt);
    const tokens = context.encode(opening);
    const logits = await model.engine.next(context.seen(tokens));
    return context.form.profiles.map(
      (profile) => context.draft(profile, tokens)?.table(logits) ?? null,
    );
  },

  spent: () => model.engine.spent,
  pack: async (secret: string) => hex(await pack(model, bytes(secret))),
  unpack: async (packed: string) => hex(await unpack(model, bytes(packed))),

  hide: (lock: Lock, secret: string, options: Parameters<typeof optionsOf>[0]) =>
    hideFor(model, recipientOf(lock), bytes(secret), optionsOf(options)),

  /** As stega_core's readers of one secret. */
  async open(lock: Lock, text: string) {
    const { secrets, incomplete } = await openAll(lock, text);
    if (secrets.length + incomplete.length > 1) return { error: "SeveralSecrets" };
    if (incomplete.length) return { error: "MissingParts" };
    return secrets[0] ?? { error: "passphrase" in lock ? "WrongPassphrase" : "NotFromContact" };
  },

  async openAll(lock: Lock, text: string) {
    const findings = await openAll(lock, text);
    return { ...findings, secrets: findings.secrets.map(({ secret }) => secret) };
  },

  /** Tokens a second, over the tables of a text that is fed `rows` tokens at a time. */
  async speed(text: string, rows: number) {
    const context = new Context(model, CURRENT, data.continuations.TALE);
    const tokens = model.encode(text);
    const draft = context.draft(DEFAULT, tokens.slice(0, 1));
    await model.engine.next(context.seen(tokens.slice(0, 1)));
    const began = performance.now();
    for (let start = 1; start < tokens.length; start += rows) {
      const end = Math.min(start + rows, tokens.length);
      const logits = await model.engine.logits(context.seen(tokens.slice(0, end - 1)), end - start);
      for (const [index, row] of logits.entries()) {
        draft?.table(row);
        draft?.extend([at(tokens, start + index)]);
      }
    }
    return (1000 * (tokens.length - 1)) / (performance.now() - began);
  },
};

/** The results of many calls. A refusal is its name, and its cause if it has one. */
async function each(name: keyof typeof functions, calls: unknown[][]): Promise<unknown[]> {
  const results = [];
  for (const given of calls) {
    try {
      results.push(await (functions[name] as (...given: unknown[]) => unknown)(...given));
    } catch (error) {
      if (!(error instanceof StegaError)) throw error;
      results.push({ error: error.name, cause: error.details.cause ?? "" });
    }
  }
  return results;
}

Object.assign(globalThis, { each });
