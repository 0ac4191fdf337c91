/** The core's functions on plain JSON values, for tests/web to call in a browser. Bytes are hexadecimal. */

import { hexToBytes as bytes } from "@noble/curves/utils.js";
import data from "built/data.json";
import { hex } from "../src/core/bytes";
import { CODERS } from "../src/core/coders/embedding";
import { pack, unpack } from "../src/core/compression";
import { adding, type AddressBook, labelOf, sealed, unsealed } from "../src/core/contacts/book";
import { cardLine, parseCard, safetyWords } from "../src/core/contacts/cards";
import { contactKeys } from "../src/core/contacts/letters";
import { skeletons } from "../src/core/contacts/names";
import { StegaError } from "../src/core/errors";
import { generatePassphrase, isEasilyGuessed } from "../src/core/guessing";
import { hide } from "../src/core/hiding";
import { foldPassphrase, hasLookAlikes } from "../src/core/keys";
import { passages } from "../src/core/mending/passages";
import { loadModel, type Model } from "../src/core/model";
import { probe } from "../src/core/model/selftest";
import { Tokenizer } from "../src/core/model/tokenizer";
import { passphraseKeys } from "../src/core/passphrase";
import { requestFor } from "../src/core/request";
import { openAll } from "../src/core/scanning";
import { at } from "../src/core/sequences";
import { Context } from "../src/core/story/context";
import { paragraphs } from "../src/core/story/layout";
import { clean, fold } from "../src/core/story/paste";
import { TRIED } from "../src/core/story/profiles";
import { hasRemark } from "../src/core/story/remarks";
import { advance, endsSentence } from "../src/core/story/scripts";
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

function keysOf(lock: Lock) {
  if ("passphrase" in lock) return passphraseKeys(lock.passphrase);
  const { identity, contacts } = bookOf(lock.book);
  return contactKeys(
    identity,
    contacts.map(({ card }) => card),
  );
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
  begin: (begin: string) => requestFor(Uint8Array.of(1), { begin }).begin,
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
    const state = advance({ place: "space" }, bytes(text));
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
  async tables(prompt: string, opening: string) {
    const context = new Context(model, prompt);
    const tokens = context.encode(opening);
    const logits = await model.engine.next(context.seen(tokens));
    return TRIED.map((profile) => context.draft(profile, tokens)?.table(logits) ?? null);
  },

  spent: () => model.engine.spent,
  pack: async (secret: string) => hex(await pack(model, bytes(secret))),
  unpack: async (packed: string) => hex(await unpack(model, bytes(packed))),

  hide: (lock: Lock, secret: string, options: Parameters<typeof requestFor>[1]) =>
    hide(model, keysOf(lock), requestFor(bytes(secret), options)),

  async open(lock: Lock, text: string) {
    const { secrets, incomplete } = await openAll(model, keysOf(lock), text);
    if (secrets.length + incomplete.length > 1) throw new StegaError("SeveralSecrets");
    if (incomplete[0]) throw new StegaError("MissingParts", incomplete[0]);
    const [contents] = secrets;
    if (!contents)
      throw new StegaError("passphrase" in lock ? "WrongPassphrase" : "NotFromContact");
    return { ...contents, secret: hex(contents.secret) };
  },

  async openAll(lock: Lock, text: string) {
    const findings = await openAll(model, keysOf(lock), text);
    return { ...findings, secrets: findings.secrets.map(({ secret }) => hex(secret)) };
  },

  /** Tokens a second, over the tables of a text that is fed `rows` tokens at a time. */
  async speed(text: string, rows: number) {
    const context = new Context(model, data.continuations.TALE);
    const tokens = model.encode(text);
    const draft = context.draft(at(TRIED, 0), tokens.slice(0, 1));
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
